"""Random grammars against NLTK's parsers."""

import math
import random

import nltk
import pytest
import requests

SYMBOLS = ["S", "A", "B", "C"]


def random_grammar(chance):
    """Long, mixed and unary rules. Unary rules lead only to later symbols, since NLTK cannot list a cycle."""
    lines = []
    for index, left in enumerate(SYMBOLS):
        rights = {"'x'", *chance.sample(["'y'", *SYMBOLS[index + 1 :]], 1)}
        rights |= {" ".join(chance.choices([*SYMBOLS, "'x'", "'y'"], k=chance.randint(2, 4))) for _ in range(3)}
        weights = {right: chance.randint(1, 9) for right in sorted(rights)}
        total = sum(weights.values())
        lines.append(f"{left} -> " + " | ".join(f"{right} [{weight / total}]" for right, weight in weights.items()))
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(20))
def test_trees_and_probabilities_agree(url, seed):
    chance = random.Random(seed)
    rules = random_grammar(chance)
    grammar = nltk.PCFG.fromstring(rules)
    probabilities = {(rule.lhs(), rule.rhs()): rule.prob() for rule in grammar.productions()}
    words = sorted({symbol for _, right in probabilities for symbol in right if isinstance(symbol, str)})
    sentences = [["x"], *(chance.choices(words, k=chance.randint(2, 5)) for _ in range(10))]
    reply = requests.post(f"{url}/v1/parse/grammar", json={"rules": rules, "tokens": sentences, "k": 100}, timeout=60)

    for sentence, ours in zip(sentences, reply.json()["documents"][0]["sentences"], strict=True):
        trees = {
            tree.pformat(margin=10**6): math.prod(probabilities[rule.lhs(), rule.rhs()] for rule in tree.productions())
            for tree in nltk.ChartParser(grammar).parse(sentence)
        }
        assert (ours["count"], len(ours["parses"])) == (str(len(trees)), min(len(trees), 100))
        assert math.exp(ours.get("log_prob", -math.inf)) == pytest.approx(sum(trees.values()), rel=1e-9)
        for parse in ours["parses"]:
            assert math.exp(parse["log_prob"]) == pytest.approx(trees[parse["brackets"]], rel=1e-9)
        best = [math.log(tree.prob()) for tree in nltk.ViterbiParser(grammar).parse(sentence)]
        assert [parse["log_prob"] for parse in ours["parses"][:1]] == pytest.approx(best)
