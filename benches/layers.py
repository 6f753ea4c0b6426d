"""How far `noun_chunks` agrees with spaCy's, and what the derived layers add to a parse. It needs en_core_web_sm."""

import json
import subprocess
import tempfile
from pathlib import Path

import spacy
from common import arguments, sentence_texts, timed

PREDICTED = "lemma,upos,xpos,feats,entities,dependency,constituency"
DERIVED = "enhanced,noun_chunks,clauses"


def chunk_f1(treeline: str, texts: list[str]) -> float:
    """Each system reads the same sentences, and a chunk counts if both its offsets agree."""
    command = [treeline, "parse", "--language", "en", "--input", "jsonl", "--sentences", "single"]
    records = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    lines = subprocess.check_output([*command, "--layers", "noun_chunks"], input=records, text=True).splitlines()
    ours = {
        (index, chunk["start"], chunk["end"])
        for index, line in enumerate(lines)
        for sentence in json.loads(line)["documents"][0]["sentences"]
        for chunk in sentence["noun_chunks"]
    }
    documents = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"]).pipe(texts)
    theirs = {
        (index, span.start_char, span.end_char) for index, doc in enumerate(documents) for span in doc.noun_chunks
    }
    return 200 * len(ours & theirs) / (len(ours) + len(theirs))


def added_time(treeline: str, texts: list[str], rounds: int) -> float:
    """In per cent of the processor time for JSON, from the best round of each."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "text.txt")
        file.write_text("\n\n".join(texts * 4), encoding="utf-8")
        command = [treeline, "parse", str(file), "--language", "en", "--threads", "1", "--layers"]
        times = [
            [timed([*command, layers])[0] for layers in [PREDICTED, f"{PREDICTED},{DERIVED}"]] for _ in range(rounds)
        ]
    without, with_them = map(min, zip(*times, strict=True))
    return float(100 * (with_them / without - 1))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    texts = sentence_texts(options.conllu)
    print(f"noun_chunks F1 against spaCy: {chunk_f1(options.treeline, texts):.1f}")
    print(f"time added by all three layers: {added_time(options.treeline, texts, options.rounds):.1f}%")


if __name__ == "__main__":
    main()
