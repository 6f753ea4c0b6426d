"""disco-dop's exhaustive Viterbi parser, on the rules and sentences that arrive as JSON. It needs Python 3.6."""

import json
import sys
import time

from discodop import kbest, pcfg
from discodop.containers import Grammar


def main() -> None:
    job = json.load(sys.stdin)
    rules = []
    for left, right, probability in job["rules"]:
        if right[0].startswith("w"):
            rules.append((((left, "Epsilon"), (right[0],)), probability))
        else:
            rules.append((((left, *right), (tuple(range(len(right))),)), probability))
    grammar = Grammar(rules, start="ROOT")
    started, total = time.process_time(), 0.0
    for sentence in job["sentences"]:
        chart, _ = pcfg.parse(sentence, grammar)
        total -= kbest.lazykbest(chart, 1)[0][0][1]
    print(len(job["sentences"]) / (time.process_time() - started), total)


if __name__ == "__main__":
    main()
