"""Each shipped model's words per CPU second, from raw text to JSON with all its layers, and its size."""

import argparse
import statistics
import tempfile
from pathlib import Path

from cases import FOLDERS, TREEBANKS, Inputs
from common import HERE, TREELINE, count_words, timed

SLOW = {"en-large": 200_000, "en-induced": 200_000, "en-masc": 10_000}
BYTES, RUNS = 1_000_000, 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora that the recipes use")
    parser.add_argument("--treeline", default=TREELINE)
    options = parser.parse_args()
    inputs = Inputs(options.treeline, options.data)
    files = {
        path.stem: path for pattern in ["models/*.model", "grammars/*.grammar"] for path in HERE.parent.glob(pattern)
    }
    # A language model has no layers to parse; pipeline.py times it.
    for name, *flags in [*([name] for name in sorted(files) if name != "en-lm"), ["en-transition", "--beam", "8"]]:
        language = name if name in TREEBANKS else "en"
        text = inputs.sources[language].encode()[: SLOW.get(name, BYTES)].decode(errors="ignore")
        with tempfile.NamedTemporaryFile("w") as file:
            print(text, file=file, flush=True)
            words = count_words(options.treeline, Path(file.name), *FOLDERS, "--model", language)
            command = [options.treeline, "parse", file.name, *FOLDERS, "--threads", "1", "--model", name, *flags]
            seconds = statistics.median(timed(command)[0] for _ in range(RUNS))
        print(name, *flags, f"{words / seconds:,.0f} words per CPU second, {files[name].stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
