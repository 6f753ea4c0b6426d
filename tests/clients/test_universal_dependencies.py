"""Our CoNLL-U against the official validator, and our scores against the official scorer."""

import random

import pytest
from conftest import ROOT, TREELINE, run

TEXT = (
    "The smørrebrød's crust wasn't fresh, and I can't say why. Cafe\u0301 prices rose 7%!\r\n\r\n"
    "# Not a comment _ (really)\tbut\u00a0a\u2028line \x07 with \x1c noise.Next one\n\n"
    "We're gonna see Dr. Lind's well-known boats at 3pm... Aren't they old?"
)


def parse(text, *flags):
    return run(TREELINE, "parse", "--format", "conllu", *flags, input=text)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("text", TEXT),
        ("lines", TEXT),
        ("tokens", TEXT),
        ("jsonl", '{"id": "a b", "text": "Go."}\n{"text": ""}\n{"id": 3, "text": "Stop.\\n\\nWait."}'),
        ("conllu", (ROOT / "tests/fixtures/tiny.conllu").read_text()),
    ],
)
def test_output_is_valid(kind, text, tmp_path):
    (tmp_path / "out.conllu").write_text(parse(text, "--input", kind))
    run("udvalidate", "--lang", "en", "--level", "2", tmp_path / "out.conllu")


def scores(table):
    rows = [[cell.strip() for cell in line.split("|")] for line in table.splitlines()[2:]]
    return {row[0]: row[1:4] for row in rows}


@pytest.mark.parametrize("seed", range(5))
def test_scores_agree_with_udeval(seed, tmp_path):
    """Moving the spaces of a text changes its sentences, tokens, multiword tokens and trees."""
    chance = random.Random(seed)
    files = [tmp_path / "gold.conllu", tmp_path / "system.conllu"]
    words = TEXT.replace("\x1c", "").replace("e\u0301", "é").split() * 8
    for file in files:
        spaces = chance.choices([" ", "", "\n\n"], [20, 2, 1], k=len(words))
        file.write_text(parse("".join(word + space for word, space in zip(words, spaces, strict=True))))
    ours, official = scores(run(TREELINE, "eval", *files)), scores(run("udeval", "-v", *files))
    assert ours.keys() - official.keys() == {"UPOSExact", "XPOSExact", "LASExact"}
    assert all(ours[metric] == official[metric] for metric in ours.keys() & official.keys())
    assert 20 < float(ours["MLAS"][2]) < float(ours["Words"][2]) < 100


def test_the_enhanced_graph_is_valid_at_every_level(tmp_path):
    text = (
        "Mara bought and sold the boats that Tom didn't want to paint, because of the rain. "
        "The room we slept in, where nobody was seen betwixt 9 and 5, is all of what remains."
    )
    (tmp_path / "out.conllu").write_text(parse(text, "--layers", "enhanced"))
    assert ":nsubj:xsubj" in (tmp_path / "out.conllu").read_text()
    run("udvalidate", "--lang", "en", tmp_path / "out.conllu")
