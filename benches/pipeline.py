"""Words per second from raw text, beside spaCy. Run it with a Python that has spaCy and en_core_web_sm."""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import HERE, PEER_ENVIRONMENT, arguments, raw_text, serving

RUNS = 5
# treeline would finish one copy of a test set before its time could be measured well.
COPIES = 20
ALL_LAYERS = "lemma,upos,xpos,feats,entities,dependency,constituency"


def timed(command: list[str]) -> tuple[float, float]:
    """Processor seconds and wall seconds, start-up included."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.perf_counter() - started


def main() -> None:
    options = arguments(__doc__).parse_args()
    text = raw_text(options.treeline, options.conllu)
    with tempfile.TemporaryDirectory() as folder:
        once, many = Path(folder, "once.txt"), Path(folder, "many.txt")
        once.write_text(text)
        many.write_text("\n".join([text] * COPIES))
        # Both systems are credited with the same number of words.
        tokens = subprocess.check_output([options.treeline, "parse", "--format", "conllu", once], text=True)
        words = sum(line.split("\t")[0].isdigit() for line in tokens.splitlines())
        peer = [sys.executable, str(HERE / "spacy_peer.py"), str(once)]
        spacy = words / float(subprocess.check_output(peer, env=PEER_ENVIRONMENT))
        print(f"spaCy en_core_web_sm, full pipeline: {spacy:,.0f} words per CPU second")

        parse = [options.treeline, "parse", "--format", "conllu", "--layers", ALL_LAYERS, str(many), "--threads"]
        runs = [(timed([*parse, "1"]), timed([*parse, "2"])) for _ in range(RUNS)]
        rate = words * COPIES / statistics.median(one[0] for one, _ in runs)
        print(f"treeline parse, all layers, to CoNLL-U: {rate:,.0f} words per CPU second, {rate / spacy:.1f} times")
        print(f"two threads against one: {statistics.median(one[1] / two[1] for one, two in runs):.2f} times")

        large = [
            *parse[:-2],
            str(once),
            "--models",
            str(HERE.parent / "models"),
            "--model",
            "en-large",
            "--threads",
            "1",
        ]
        rate = words / statistics.median(timed(large)[0] for _ in range(RUNS))
        print(f"the same with en-large: {rate:,.0f} words per CPU second, {rate / spacy:.1f} times")

        seconds = {False: 0.0, True: 0.0}
        with serving(options.treeline, "serve", "--threads", "1") as server:
            for confidence in [False, True] * 3:
                before = server.cpu_seconds()
                server.post("/v1/analyze", {"text": many.read_text(), "confidence": confidence})
                seconds[confidence] += server.cpu_seconds() - before
            before = server.cpu_seconds()
            server.post("/v1/score", {"texts": [text] * 4})
            print(f"/v1/score with en-lm: {4 * words / (server.cpu_seconds() - before):,.0f} words per CPU second")
        rate = 3 * words * COPIES / seconds[False]
        print(f"/v1/analyze, one large request, to JSON: {rate:,.0f} words per CPU second, {rate / spacy:.1f} times")
        print(f"with confidence: {seconds[False] / seconds[True]:.0%} of that")

    starts = []
    for _ in range(RUNS):
        with serving(options.treeline, "serve") as server:
            starts.append((server.ready_after * 1000, server.megabytes()))
    ready, resident = map(statistics.median, zip(*starts, strict=True))
    print(f"serve: ready after {ready:.0f} ms, {resident:.0f} MB resident when idle")


if __name__ == "__main__":
    main()
