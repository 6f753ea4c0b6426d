"""The inside pass with gradients beside torch-struct's, on one core. Run it with a Python that has torch-struct."""

import math
import subprocess
import tempfile
import time

import torch
import torch_struct
from common import HERE

SENTENCES, WORDS = 16, 20


def peer(root: torch.Tensor, rules: torch.Tensor, emissions: torch.Tensor, batch: int) -> float:
    total = 0.0
    for first in range(0, SENTENCES, batch):
        terms = emissions.log_softmax(-1).T.reshape(SENTENCES, WORDS, -1)[first : first + batch].contiguous()
        shared = rules.log_softmax(-1).reshape(30, 90, 90).expand(batch, -1, -1, -1)
        log_probs = torch_struct.SentCFG((terms, shared, root.log_softmax(-1).expand(batch, -1))).partition
        log_probs.sum().backward()
        total += log_probs.sum().item()
    return total / SENTENCES


def main() -> None:
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    root, rules, emissions = (torch.randn(shape, requires_grad=True) for shape in [(1, 30), (30, 8100), (60, 320)])
    with tempfile.NamedTemporaryFile() as file:
        torch.cat([root.flatten(), rules.flatten(), emissions.flatten()]).detach().numpy().tofile(file.name)
        bench = ["cargo", "bench", "-q", "--features", "train,internals", "--bench", "inside", "--", file.name]
        rate, mean = map(float, subprocess.check_output(bench, cwd=HERE).split())
    best = 0.0
    for batch in [16, 4, 1]:
        started = time.process_time()
        assert math.isclose(peer(root, rules, emissions, batch), mean, rel_tol=1e-4)
        best = max(best, SENTENCES / (time.process_time() - started))
    print(
        f"treeline {rate:,.0f} sentences a second, torch-struct {best:.1f} at its best batch: {rate / best:.1f} times"
    )


if __name__ == "__main__":
    main()
