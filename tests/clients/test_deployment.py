"""The Kubernetes manifests and the Spark job."""

import json
import os
import shutil
import sys

from conftest import ROOT, TREELINE, run


def test_manifests_fit_the_kubernetes_schemas(tmp_path):
    build = ["kustomize", "build"] if shutil.which("kustomize") else ["kubectl", "kustomize"]
    (tmp_path / "all.yaml").write_text(run(*build, ROOT / "deploy/kubernetes"))
    report = run("kubernetes-validate", "--strict", tmp_path / "all.yaml")
    assert report.count("passed for resource") == 4, report


def test_spark_job_on_two_executors(tmp_path):
    corpus = "".join(json.dumps({"id": str(index), "text": f"Zoë saw {index} boats."}) + "\n" for index in range(200))
    (tmp_path / "in.jsonl").write_text(corpus)
    job = [ROOT / "deploy/spark/parse_corpus.py", "--treeline", TREELINE, "--partitions", "4", "in.jsonl", "out"]
    cluster = ["--master", "local-cluster[2,1,1024]", "--conf", "spark.ui.enabled=false"]
    loopback = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost", "PYSPARK_PYTHON": sys.executable}
    run("spark-submit", *cluster, *job, cwd=tmp_path, env={**os.environ, **loopback, "SPARK_SCALA_VERSION": "2.13"})
    parts = [part.read_text() for part in sorted((tmp_path / "out").glob("part-*"))]
    assert len(parts) >= 4
    assert "".join(parts) == run(TREELINE, "parse", "--input", "jsonl", input=corpus)
