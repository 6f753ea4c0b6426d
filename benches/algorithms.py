"""The exact algorithms beside their peers, on one core and the same scores.

Run it with a Python that has torch, torch-struct, ufal.chu_liu_edmonds and nltk.
"""

import argparse
import gzip
import json
import math
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import nltk
import torch
import torch_struct
from common import HERE, PEER_ENVIRONMENT, serving
from ufal.chu_liu_edmonds import chu_liu_edmonds

# How many different sentences, by their length: too many for the processor to learn their branches.
SENTENCES = {20: 512, 40: 256, 100: 64, 500: 8}


def eisner(scores: torch.Tensor) -> torch.Tensor:
    # torch-struct indexes by head and then dependent, and keeps the root's arcs on the diagonal.
    arcs = scores[:, 1:, 1:].transpose(1, 2).clone()
    arcs.diagonal(dim1=1, dim2=2).copy_(scores[:, 1:, 0])
    arcs = arcs.float().requires_grad_() * 1
    return torch.as_tensor((torch_struct.DependencyCRF(arcs, multiroot=False).argmax * arcs).sum((1, 2)))


def cky(scores: torch.Tensor) -> torch.Tensor:
    spans = scores[:, :-1, 1:, None].float().requires_grad_() * 1
    return torch.as_tensor((torch_struct.TreeCRF(spans).argmax * spans).sum((1, 2, 3)))


def arborescence(scores: torch.Tensor) -> torch.Tensor:
    """It allows several roots, which is the easier problem, and so it may score a little higher."""
    return torch.tensor([chu_liu_edmonds(square)[1] for square in scores.numpy()])


def decoders(folder: Path) -> None:
    peers: list[tuple[str, Callable[[torch.Tensor], torch.Tensor], list[int]]] = [
        ("eisner", eisner, [20, 40, 100]),
        ("cky", cky, [20, 40, 100]),
        ("chu-liu-edmonds", arborescence, [20, 100, 500]),
    ]
    for name, peer, lengths in peers:
        for words in lengths:
            scores = torch.randn(SENTENCES[words], words + 1, words + 1, dtype=torch.float64)
            scores.numpy().tofile(folder / "scores")
            bench = ["cargo", "bench", "-q", "--features", "train,internals", "--bench", "decoders", "--"]
            report = subprocess.check_output([*bench, name, str(words + 1), folder / "scores"], cwd=HERE)
            rate, mean = map(float, report.split())
            peer_mean, started, runs = peer(scores).mean().item(), time.process_time(), 0
            while time.process_time() - started < 1:
                peer(scores)
                runs += 1
            peer_rate = runs * len(scores) / (time.process_time() - started)
            assert math.isclose(mean, peer_mean, rel_tol=0.02 if peer is arborescence else 1e-4), (mean, peer_mean)
            print(f"{name}, {words} words: {rate:,.0f} a second against {peer_rate:,.0f}, {rate / peer_rate:.1f} times")


def grammar(folder: Path, treebank: Path, treeline: str, disco_python: str) -> None:
    """Exhaustive Viterbi parsing with the treebank's grammar, binarised with a memory of two siblings."""
    names: dict[str, str] = {"ROOT": "ROOT"}
    trees = [nltk.Tree.fromstring(line) for line in gzip.decompress(treebank.read_bytes()).decode().splitlines()]
    for tree in trees:
        for node in tree.subtrees():
            node.set_label(node.label().split("-")[0] or node.label())
        tree.chomsky_normal_form(horzMarkov=2)
        # Plain names suit both programs' files.
        for node in tree.subtrees():
            node.set_label(names.setdefault(node.label(), f"N{len(names)}"))
            if isinstance(node[0], str):
                node[0] = names.setdefault(f" {node[0]}", f"w{len(names)}")
    pcfg = nltk.induce_pcfg(nltk.Nonterminal("ROOT"), [rule for tree in trees for rule in tree.productions()])
    rules = [(str(rule.lhs()), list(map(str, rule.rhs())), rule.prob()) for rule in pcfg.productions()]
    lines = [f"{rule.lhs()} -> {' '.join(map(repr, rule.rhs()))} [{rule.prob()}]\n" for rule in pcfg.productions()]
    (folder / "treebank.pcfg").write_text("%start ROOT\n" + "".join(lines))
    print(f"a grammar of {len(rules):,} rules")

    for words in (20, 40):
        sentences = [tree.leaves() for tree in trees if len(tree.leaves()) == words][:20]
        job = json.dumps({"rules": rules, "sentences": sentences}).encode()
        report = subprocess.check_output([disco_python, HERE / "disco_peer.py"], input=job, env=PEER_ENVIRONMENT)
        peer_rate, peer_log_prob = map(float, report.split())
        with serving(treeline, "serve", "--threads", "1", "--grammars", str(folder)) as server:
            before = server.cpu_seconds()
            reply = server.post("/v1/parse/constituency", {"model": "treebank", "tokens": sentences * 10, "k": 1})
            rate = 10 * len(sentences) / (server.cpu_seconds() - before)
        best = [one["alternatives"]["constituency"][0] for one in json.loads(reply)["documents"][0]["sentences"]]
        assert math.isclose(sum(parse["log_prob"] for parse in best) / 10, peer_log_prob, rel_tol=1e-6)
        print(f"Viterbi CKY, {words} words: {rate:,.0f} a second against {peer_rate:.1f}, {rate / peer_rate:.1f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path, help="a gzipped file with a tree on each line")
    parser.add_argument("--disco-python", required=True, help="a Python that has disco-dop")
    parser.add_argument("--treeline", default=str(HERE.parent / "target/release/treeline"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    with tempfile.TemporaryDirectory() as folder:
        grammar(Path(folder), options.treebank, options.treeline, options.disco_python)
        decoders(Path(folder))


if __name__ == "__main__":
    main()
