"""Words per CPU second from raw text, beside spaCy. Run it with a Python that has spaCy and en_core_web_sm.

The systems take turns, and each ratio is the median over the rounds, so a busy spell of the machine falls on all.
"""

import gzip
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from common import HERE, PEER_ENVIRONMENT, arguments, count_words, raw_text, serving, timed

ALL_LAYERS = "lemma,upos,xpos,feats,entities,dependency,constituency"
# spaCy and the slow models get the start of the text. Nothing is repeated, since that would flatter any cache.
TEXT_BYTES, SAMPLE_BYTES = 10_000_000, 150_000


def avx2_environment(folder: str) -> dict[str, str]:
    library = f"{folder}/avx2_only.so"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", HERE / "avx2_only.c", "-o", library], check=True)
    return {**os.environ, "LD_PRELOAD": library}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("text", type=Path, help="gzipped JSON lines; the CoNLL-U file then serves for AVX2's accuracy")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    treeline, rates = options.treeline, defaultdict[str, list[float]](list)
    with gzip.open(options.text, "rt") as lines:
        paragraphs = [part for line in lines for part in json.loads(line)["text"].split("\n\n")]
    # Every part of the corpus gives its share to the text, and to the sample.
    paragraphs = paragraphs[:: max(1, sum(map(len, paragraphs)) // TEXT_BYTES)]
    text = "\n\n".join(paragraphs)
    with tempfile.TemporaryDirectory() as folder, serving(treeline, "serve", "--threads", "1") as server:
        whole, sample, treebank = (Path(folder, name) for name in ["whole", "sample", "treebank"])
        whole.write_text(text)
        sample.write_text("\n\n".join(paragraphs[:: max(1, len(text) // SAMPLE_BYTES)]))
        treebank.write_text(raw_text(treeline, options.conllu))
        # All systems are credited with the same number of words.
        words = {file: count_words(treeline, file) for file in [whole, sample, treebank]}
        avx2 = avx2_environment(folder) if platform.machine() == "x86_64" else None

        def spacy(file: Path) -> float:
            peer = [sys.executable, str(HERE / "spacy_peer.py"), str(file)]
            return words[file] / float(subprocess.check_output(peer, env=PEER_ENVIRONMENT))

        def parse(file: Path, *flags: str, threads: int = 1) -> list[str]:
            return [treeline, "parse", "--format", "conllu", str(file), "--threads", str(threads), *flags]

        def post(path: str, **fields: object) -> float:
            before = server.cpu_seconds()
            server.post(path, {"text": text, **fields})
            return words[whole] / (server.cpu_seconds() - before)

        everything = parse(whole, "--layers", ALL_LAYERS)
        for _ in range(options.rounds):
            rates["spaCy"].append(spacy(sample))
            seconds, wall = timed(everything)
            rates["parse"].append(words[whole] / seconds)
            rates["/v1/analyze"].append(post("/v1/analyze"))
            rates["the treebank's text, one copy"].append(
                words[treebank] / timed(parse(treebank, "--layers", ALL_LAYERS))[0]
            )
            if avx2:
                rates["parse, AVX2 only"].append(words[whole] / timed(everything, avx2)[0])
            rates["two threads against one"].append(wall / timed(parse(whole, "--layers", ALL_LAYERS, threads=2))[1])
        print(f"Two threads against one: {statistics.median(rates.pop('two threads against one')):.2f} times")
        rates["/v1/analyze with confidence"].append(post("/v1/analyze", confidence=True))
        rates["/v1/score with en-lm"].append(post("/v1/score"))
        large = parse(sample, "--layers", ALL_LAYERS, "--models", str(HERE.parent / "models"), "--model", "en-large")
        rates["parse with en-large"].append(words[sample] / timed(large)[0])
        rates["spaCy on the treebank's text"].append(spacy(treebank))

        def against(name: str, other: str) -> float:
            if len(rates[name]) < len(rates[other]):
                return rates[name][0] / statistics.median(rates[other])
            return statistics.median(own / peer for own, peer in zip(rates[name], rates[other], strict=True))

        for name, figures in rates.items():
            print(f"{name}: {statistics.median(figures):,.0f} words per CPU second, {against(name, 'spaCy'):.1f} times")
        print(f"/v1/analyze against parse: {against('/v1/analyze', 'parse'):.0%}")
        for name, environment in [("this processor", None), *([("AVX2 only", avx2)] if avx2 else [])]:
            scores = subprocess.check_output(
                [treeline, "eval", options.conllu, "--model", "en", "--json"], env=environment
            )
            print(f"LAS with {name}: {100 * json.loads(scores)['metrics']['LAS']['f1']:.2f}")


if __name__ == "__main__":
    main()
