"""Tree search beside spaCy's DependencyMatcher and treesearch-ud, on gold trees and one core.

Run it with a Python 3.12 or later that has spacy and treesearch-ud. Each system must find the same matches.
"""

import csv
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import spacy
import treesearch
from common import HERE, arguments, read, timed, word_rows
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc

RUNS = 3
WORDS_IN_FILE = 1_000_000
Attributes = dict[str, str]


@dataclass
class Query:
    """A word with some dependents, each with its relation. Attributes have the names of CoNLL-U's columns."""

    head: Attributes
    dependents: dict[str, Attributes]

    def semgrex(self) -> str:
        def node(attributes: Attributes) -> str:
            return "{" + ";".join(f"{name}:{value}" for name, value in attributes.items()) + "}"

        arcs = (f" >{deprel} {node(word)}=w{index}" for index, (deprel, word) in enumerate(self.dependents.items()))
        return node(self.head) + "".join(arcs)

    def treesearch(self) -> str:
        def node(attributes: Attributes) -> str:
            return "[" + " & ".join(f'{name}="{value}"' for name, value in attributes.items()) + "]"

        words = "".join(f"W{index} {node(word)}; " for index, word in enumerate(self.dependents.values()))
        arcs = "".join(f"H -[{deprel}]-> W{index}; " for index, deprel in enumerate(self.dependents))
        return f"MATCH {{ H {node(self.head)}; {words}{arcs}}}"

    def spacy(self) -> list[dict[str, object]]:
        def node(attributes: Attributes) -> Attributes:
            names = {"upos": "POS", "xpos": "TAG", "lemma": "LEMMA"}
            return {names[name]: value for name, value in attributes.items()}

        words: list[dict[str, object]] = [{"RIGHT_ID": "head", "RIGHT_ATTRS": node(self.head)}]
        for deprel, word in self.dependents.items():
            attributes = {"DEP": deprel, **node(word)}
            words.append({"LEFT_ID": "head", "REL_OP": ">", "RIGHT_ID": deprel, "RIGHT_ATTRS": attributes})
        return words


QUERIES = [
    Query({}, {"nsubj": {}}),
    Query({"upos": "VERB"}, {"nsubj": {}, "obj": {}}),
    Query({"lemma": "have"}, {"obj": {"xpos": "NN"}}),
    Query({"upos": "VERB"}, {"aux:pass": {"lemma": "be"}}),
    Query({"upos": "NOUN"}, {"amod": {"upos": "ADJ"}, "det": {"lemma": "the"}}),
]


def best(work: Callable[[], int]) -> tuple[float, int]:
    """Processor seconds, and what the work counted."""
    runs = []
    for _ in range(RUNS):
        started = time.process_time()
        count = work()
        runs.append((time.process_time() - started, count))
    return min(runs)


def in_memory(binary: str | None, patterns: list[tuple[str, Path, str]]) -> list[tuple[float, int, int]]:
    """For each pattern: words per second, the sentences with a match, and the nodes that match."""
    command = [binary] if binary else ["cargo", "bench", "--quiet", "--features", "internals", "--bench", "patterns"]
    lines = "".join(f"{language}\t{file.resolve()}\t{pattern}\n" for language, file, pattern in patterns)
    output = subprocess.check_output(command, input=lines, text=True, cwd=HERE.parent)
    return [(float(rate), int(sentences), int(nodes)) for rate, sentences, nodes in map(str.split, output.splitlines())]


def compare(query: Query, file: Path, docs: list[Doc], copies: int, treeline: str, binary: str | None) -> None:
    words = sum(map(len, docs))
    repeated = file.with_stem("repeated")
    matcher = DependencyMatcher(docs[0].vocab)
    matcher.add("query", [query.spacy()])
    compiled = treesearch.compile_query(query.treesearch())
    trees = list(treesearch.trees(file))
    command = [treeline, "search", "--threads", "1", "--semgrex", query.semgrex(), "--format", "tsv"]
    matches = subprocess.check_output([*command, str(file)]).count(b"\n") - 1
    peers = {
        "spaCy": best(lambda: sum(len(matcher(doc)) for doc in docs)),
        "treesearch": best(lambda: sum(1 for _ in treesearch.search_trees(trees, compiled))),
    }
    seconds, count = best(lambda: sum(1 for _ in treesearch.search(repeated, compiled)))
    peers["treesearch from a file"] = seconds / copies, count // copies
    assert all(count == matches for _, count in peers.values()), f"treeline has {matches} matches: {peers}"
    rates = {name: words / seconds for name, (seconds, _) in peers.items()}
    rates["treeline"] = in_memory(binary, [("semgrex", file, query.semgrex())])[0][0]
    rates["treeline from a file"] = words * copies / min(timed([*command, str(repeated)])[0] for _ in range(RUNS))
    print(f"{query.semgrex()}: {matches} matches; million words a second:")
    print("   ", ", ".join(f"{name} {rate / 1e6:.2f}" for name, rate in rates.items()))


def check_table(table: Path, data: Path, binary: str | None) -> None:
    with table.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    results = in_memory(binary, [(row["language"], data / row["file"], row["pattern"]) for row in rows])
    for row, (_, sentences, nodes) in zip(rows, results, strict=True):
        assert (sentences, nodes) == (int(row["sentences"]), int(row["nodes"])), f"{row}: {sentences}, {nodes}"
    for languages in [["tregex"], ["semgrex"], ["tregex", "semgrex"]]:
        rates = [rate / 1e6 for row, (rate, _, _) in zip(rows, results, strict=True) if row["language"] in languages]
        if rates:
            speeds = f"median {statistics.median(rates):.1f}, slowest {min(rates):.1f} million words a second"
            print(f"{' and '.join(languages)}: {len(rates)} patterns with the right counts; {speeds}")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--counts", type=Path, help="a table with language, file, pattern, sentences and nodes")
    parser.add_argument("--data", type=Path, default=Path(), help="the folder that its files are in")
    parser.add_argument("--matcher", help="benches/patterns.rs, if it is built already")
    options = parser.parse_args()
    if options.counts:
        check_table(options.counts, options.data, options.matcher)
    sentences = word_rows(read(options.conllu))
    vocab = spacy.blank("xx").vocab
    docs = []
    for rows in sentences:
        _, forms, lemmas, upos, xpos, _, heads, deprels, *_ = map(list, zip(*rows, strict=True))
        indices = [int(head) - 1 if head != "0" else index for index, head in enumerate(heads)]
        docs.append(Doc(vocab, forms, lemmas=lemmas, pos=upos, tags=xpos, heads=indices, deps=deprels))
    # treesearch-ud 0.3 refuses a file with a DEPS column, so all systems get the words alone.
    text = "".join("".join("\t".join([*row[:8], "_", row[9]]) + "\n" for row in rows) + "\n" for rows in sentences)
    copies = -(-WORDS_IN_FILE // sum(map(len, sentences)))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "once.conllu")
        file.write_text(text, encoding="utf-8")
        file.with_stem("repeated").write_text(text * copies, encoding="utf-8")
        for query in QUERIES:
            compare(query, file, docs, copies, options.treeline, options.matcher)


if __name__ == "__main__":
    main()
