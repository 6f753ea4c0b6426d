"""Analyses a corpus of JSON lines with Spark, by piping each partition through `treeline parse`.

    spark-submit deploy/spark/parse_corpus.py --treeline ./treeline INPUT OUTPUT

A bad record fails its task and so the job, and the executor's log names it.
"""

import argparse
import shlex
from pathlib import Path

from pyspark import SparkContext, SparkFiles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input", help='files with {"id", "text"} on each line')
    parser.add_argument("output", help="a new folder, which gets a reply on a line for each record")
    parser.add_argument("--treeline", type=Path, required=True, help="the binary, which is sent to the executors")
    parser.add_argument("--partitions", type=int, help="the least number of partitions")
    parser.add_argument("--options", default="", help='more for `treeline parse`, as in --options="--layers upos"')
    arguments = parser.parse_args()

    with SparkContext(appName="treeline") as spark:
        spark.addFile(str(arguments.treeline))
        threads = spark.getConf().get("spark.task.cpus", "1")
        # An executor keeps added files in its working folder. In local mode there is only the driver's copy.
        local = str(spark.master).split("[")[0] == "local"
        binary = SparkFiles.get(arguments.treeline.name) if local else f"./{arguments.treeline.name}"
        command = shlex.join([binary, "parse", "--input", "jsonl", "--threads", threads])
        records = spark.textFile(arguments.input, arguments.partitions)
        records.pipe(f"{command} {arguments.options}", checkCode=True).saveAsTextFile(arguments.output)


if __name__ == "__main__":
    main()
