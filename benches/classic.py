"""The CRF beside python-crfsuite and the transition parser beside UDPipe 1, on gold words and one core.

Each peer is trained first, on the given treebank. UDPipe is trained only briefly, so it is good for speed alone.
Run it with a Python that has python-crfsuite and ufal.udpipe.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pycrfsuite
from common import HERE, arguments, read, timed, word_rows
from ufal import udpipe

RUNS, COPIES = 5, 20


def features(words: list[str]) -> list[list[str]]:
    lower = ["<s>", *(word.lower() for word in words), "</s>"]
    return [
        [
            *("w" + own, "<" + before, ">" + after, "p" + own[:2], "(" + before[-3:], ")" + after[-3:]),
            *(
                "1" + own[-1:],
                "2" + own[-2:],
                "3" + own[-3:],
                "T" if word.istitle() else "t",
                "A" if word.isalpha() else "a",
            ),
        ]
        for word, before, own, after in zip(words, lower, lower[1:], lower[2:], strict=False)
    ]


def best_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def crfsuite_seconds(train: str, sentences: list[list[str]], file: Path) -> float:
    if not file.exists():
        trainer = pycrfsuite.Trainer(params={"c1": 0.1, "c2": 0.01, "max_iterations": 50}, verbose=False)
        for sentence in word_rows(train):
            trainer.append(features([row[1] for row in sentence]), [row[3] for row in sentence])
        trainer.train(str(file))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(file))
    return best_seconds(lambda: [tagger.tag(features(words)) for words in sentences])


def udpipe_seconds(train: str, lines: str, file: Path) -> float:
    if not file.exists():
        reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText(train)
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.append(sentence)
        once = ["none", "iterations=1", "iterations=1;use_gold_tags=1"]
        file.write_bytes(udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *once))
    model = udpipe.Model.load(str(file))
    pipeline = udpipe.Pipeline(model, "horizontal", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.DEFAULT, "conllu")
    return best_seconds(lambda: pipeline.process(lines))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("train", type=Path, help="a CoNLL-U file for the peers to learn from")
    parser.add_argument("--peers", type=Path, help="a folder that keeps their models between runs")
    options = parser.parse_args()
    sentences = [[row[1] for row in sentence] for sentence in word_rows(read(options.conllu))]
    train = read(options.train)
    lines, words = "".join(" ".join(sentence) + "\n" for sentence in sentences), sum(map(len, sentences))
    with tempfile.TemporaryDirectory() as folder:
        peers, file = options.peers or Path(folder), Path(folder, "words.txt")
        file.write_text(lines * COPIES)

        def compare(peer: str, seconds: float, *models: list[str]) -> None:
            print(f"{peer}: {words / seconds:,.0f} words per CPU second")
            for model in models:
                command = [options.treeline, "parse", str(file), "--input", "tokens", "--format", "conllu"]
                command += ["--threads", "1", "--models", str(HERE.parent / "models"), "--model", *model]
                own = statistics.median(timed(command)[0] for _ in range(RUNS)) / COPIES
                print(f"{' '.join(model)}: {words / own:,.0f} words per CPU second, {seconds / own:.1f} times")

        taggers = [[model, "--layers", "upos"] for model in ["en-crf", "en-hmm"]]
        compare("python-crfsuite", crfsuite_seconds(train, sentences, peers / "crfsuite"), *taggers)
        parsers = [["en-transition", "--beam", beam] for beam in ["1", "8"]]
        compare("UDPipe 1", udpipe_seconds(train, lines, peers / "udpipe"), *parsers)


if __name__ == "__main__":
    main()
