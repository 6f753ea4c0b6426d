"""An imported GPT-2 beside `transformers` in f32 on one core: accuracy on minimal pairs, surprisal and speed.

Run it with a Python that has torch and transformers.
"""

import argparse
import gzip
import itertools
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import torch
import transformers
from common import HERE, serving

BATCH = 64


def peer(name: str, sentences: list[str]) -> tuple[list[list[tuple[int, float]]], float]:
    """For each sentence, each piece's end and surprisal; and the processor's seconds."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()
    started = time.process_time()
    pieces = tokenizer(sentences).input_ids
    surprisals: dict[int, list[float]] = {}
    # Sentences of one length share a batch, so no time goes on padding.
    order = sorted(range(len(sentences)), key=lambda index: len(pieces[index]))
    for _, group in itertools.groupby(order, key=lambda index: len(pieces[index])):
        while batch := list(itertools.islice(group, BATCH)):
            ids = torch.tensor([[model.config.bos_token_id, *pieces[index]] for index in batch])
            scores = model(ids[:, :-1], use_cache=False).logits
            losses = scores.logsumexp(-1) - scores.gather(2, ids[:, 1:, None])[..., 0]
            surprisals.update(zip(batch, losses.tolist(), strict=True))
    seconds = time.process_time() - started
    ends = [itertools.accumulate(len(piece) for piece in tokenizer.convert_ids_to_tokens(ids)) for ids in pieces]
    return [list(zip(own, surprisals[index], strict=True)) for index, own in enumerate(ends)], seconds


def word_errors(words: list[dict[str, float]], pieces: list[tuple[int, float]]) -> list[float]:
    """Words are joined where a piece runs across them."""
    errors, ours, ends = [], 0.0, {end for end, _ in pieces}
    done = 0.0
    for word in words:
        ours += word["surprisal"]
        if word["end"] in ends:
            errors.append(abs(ours - sum(value for end, value in pieces if done < end <= word["end"])))
            ours, done = 0.0, word["end"]
    return errors


def accuracy(log_probs: list[float]) -> float:
    return 100 * statistics.mean(good > bad for good, bad in zip(log_probs[::2], log_probs[1::2], strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="BLiMP, as gzipped JSON lines")
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--each", type=int, default=100, help="how many pairs of each paradigm")
    parser.add_argument("--treeline", default=str(HERE.parent / "target/release/treeline"))
    options = parser.parse_args()
    with gzip.open(options.pairs, "rt", encoding="utf-8") as lines:
        paradigms = itertools.groupby(map(json.loads, lines), key=lambda pair: pair["UID"])
        pairs = [pair for _, group in paradigms for pair in itertools.islice(group, options.each)]
    sentences = [pair[side] for pair in pairs for side in ["sentence_good", "sentence_bad"]]

    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([options.treeline, "import", options.model, "--output", f"{folder}/gpt2.model"], check=True)
        with serving(options.treeline, "serve", "--models", folder, "--threads", "1") as server:
            before, scored = server.cpu_seconds(), []
            for first in range(0, len(sentences), 1000):
                body = {
                    "model": "gpt2",
                    "texts": sentences[first : first + 1000],
                    "sentences": "single",
                    "offsets": "utf8",
                }
                scored += [text["sentences"][0] for text in json.loads(server.post("/v1/score", body))["documents"]]
            seconds = server.cpu_seconds() - before

    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    expected, peer_seconds = peer(options.model, sentences)
    errors = [
        error for own, pieces in zip(scored, expected, strict=True) for error in word_errors(own["words"], pieces)
    ]
    print(f"{len(pairs)} pairs; a word's surprisal differs by {statistics.mean(errors):.3f} nats on average")
    print(
        f"treeline: {accuracy([own['log_prob'] for own in scored]):.2f}%, {len(scored) / seconds:.0f} sentences a second"
    )
    peer_accuracy = accuracy([-sum(value for _, value in pieces) for pieces in expected])
    print(f"transformers: {peer_accuracy:.2f}%, {len(scored) / peer_seconds:.0f} sentences a second")
    print(f"{peer_seconds / seconds:.1f} times as fast")


if __name__ == "__main__":
    main()
