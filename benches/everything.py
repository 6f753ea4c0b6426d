"""Times every endpoint, command, format and shipped model on one thread, and checks how their costs grow.

It prints Markdown tables, and fails if a cost grows faster than its algorithm needs. It needs GNU time.
"""

import argparse
import http.client
import math
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from cases import FOLDERS, Case, Inputs, by_length, by_size
from common import HERE, TREELINE, serving

FIVE_WORDS, PAGE, CORPUS = 27, 3_000, 10_000_000
LENGTHS = [5, 40, 200, 2000]
# Noise and caches can account for this factor, and the allocator's own steps for this many megabytes.
SLACK, SPARE_MEGABYTES = 1.7, 64


class TooLarge(Exception):
    """The input is past one of the server's stated limits."""


@dataclass
class Cost:
    seconds: float
    processor_seconds: float
    # A command's peak, or what a request adds to the server's.
    megabytes: float


def post(treeline: str, case: Case, body: bytes) -> Iterator[Cost]:
    with serving(treeline, "serve", "--threads", "1", "--timeout", "900", *FOLDERS) as server:
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        idle = server.reset_peak()
        while True:
            started, used = time.perf_counter(), server.cpu_seconds()
            connection.request("POST", str(case.target), body, {"Content-Type": case.media_type})
            reply = connection.getresponse()
            start = reply.read(1 << 20)
            while reply.read(1 << 20):
                pass
            if reply.status == 413:
                raise TooLarge
            if reply.status != 200 or b'"sentence_too_long"' in start:
                raise RuntimeError(f"{case.name}: {reply.status} {start[:300]!r}")
            yield Cost(time.perf_counter() - started, server.cpu_seconds() - used, server.megabytes("VmHWM") - idle)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(treeline: str, case: Case, file: Path) -> Iterator[Cost]:
    command = ["time", "-f", "%M", treeline, *(argument.replace("{}", str(file)) for argument in case.target)]
    while True:
        shutil.rmtree(f"{file}.checkpoints", ignore_errors=True)
        started, used = time.perf_counter(), children_seconds()
        finished = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
        if finished.returncode:
            raise RuntimeError(f"{case.name}: {finished.stderr[-600:]}")
        megabytes = int(finished.stderr.split()[-1]) * 1024 / 1e6
        yield Cost(time.perf_counter() - started, children_seconds() - used, megabytes)


@dataclass
class Bench:
    treeline: str
    folder: Path
    patience: float
    busy: bool
    faults: list[str]

    def measure(self, case: Case, size: int) -> Cost:
        """The median time of some runs, and the first run's memory."""
        file, body = self.folder / "input", case.make(size).encode()
        file.write_bytes(body)
        runs = post(self.treeline, case, body) if isinstance(case.target, str) else run(self.treeline, case, file)
        if self.busy:
            runs = (replace(cost, seconds=cost.processor_seconds) for cost in runs)
        costs = [next(runs)]
        # A first run also pays for fresh memory, so even a slowish case gets a few.
        while sum(cost.seconds for cost in costs) < (0.3 if len(costs) > 2 else 1.5):
            costs.append(next(runs))
        return replace(costs[0], seconds=statistics.median(cost.seconds for cost in costs))

    def check(self, case: Case, small: Cost, large: Cost, allowed: float, room: float) -> None:
        if large.seconds > SLACK * allowed * small.seconds:
            self.faults.append(f"{case.name}: {large.seconds / small.seconds:.0f} times the time, for {allowed:.0f}")
        if large.megabytes > SLACK * room * small.megabytes + SPARE_MEGABYTES:
            self.faults.append(f"{case.name}: from {small.megabytes:.0f} MB to {large.megabytes:.0f} MB")

    def sizes(self, case: Case) -> list[str]:
        """Grows the input tenfold at a time, up to a corpus, the patience or a limit of the server's."""
        five, page = self.measure(case, FIVE_WORDS), self.measure(case, PAGE)
        size = CORPUS // 100
        small, large = self.measure(case, size // 10), self.measure(case, size)
        while size < CORPUS and 10 * large.seconds < self.patience:
            try:
                small, large, size = large, self.measure(case, 10 * size), 10 * size
            except TooLarge:
                break
        self.check(case, small, large, 10, 10)
        figures = [1000 * five.seconds, 1000 * page.seconds, size / 1e6, large.seconds, large.seconds / small.seconds]
        return [*map(rounded, figures), f"{small.megabytes:.0f}, {large.megabytes:.0f}"]

    def lengths(self, case: Case) -> list[str]:
        lengths = sorted({min(length, case.longest) for length in LENGTHS})
        costs = [self.measure(case, length) for length in lengths]
        words = lengths if "decode" in case.name else [4000] * len(lengths)
        growth = lengths[-1] / lengths[-2]
        # Time is summed over the sentences. Memory is that of one, whose charts have a cell for each two words.
        allowed = growth ** (case.power - 1) * words[-1] / words[-2]
        self.check(case, costs[-2], costs[-1], allowed, growth ** min(case.power, 2))
        cells = [rounded(1e6 * cost.seconds / count) for cost, count in zip(costs, words, strict=True)]
        cells[-1] += "" if lengths[-1] in LENGTHS else f" (at {lengths[-1]:,})"
        return [*cells, *[""] * (len(LENGTHS) - len(cells)), f"{costs[-1].megabytes:.0f}"]

    def service(self) -> None:
        with serving(self.treeline, "serve") as server, tempfile.NamedTemporaryFile() as output:
            print(f"\n`serve` is ready after {1000 * server.ready_after:.0f} ms, with {server.megabytes():.0f} MB.")
            tiny = ["import", str(HERE.parent / "tests/fixtures/pretrained/gpt2"), "--output", output.name]
            for command in [["health", "--port", str(server.port)], tiny]:
                cost = self.measure(Case(command[0], str, command), 0)
                print(f"`{command[0]}` takes {rounded(1000 * cost.seconds)} ms.")
            connection = http.client.HTTPConnection("127.0.0.1", server.port)
            for path in ["/v1/models", "/health/live", "/health/ready", "/metrics", "/openapi.json", "/docs", "/"]:
                started = time.perf_counter()
                for _ in range(200):
                    connection.request("GET", path)
                    connection.getresponse().read()
                print(f"`GET {path}` takes {rounded(5 * (time.perf_counter() - started))} ms.")


def rounded(figure: float) -> str:
    return f"{figure:,.{max(0, 1 - math.floor(math.log10(figure)))}f}"


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora that the recipes use")
    parser.add_argument("--treeline", default=TREELINE, help="a build with the feature `train`")
    parser.add_argument("--only", default="", help="a pattern for the cases' names")
    parser.add_argument("--table", choices=["sizes", "lengths", "service"], help="by default, all")
    parser.add_argument("--patience", type=float, default=600, help="the most seconds that one run may be due to take")
    parser.add_argument("--busy", action="store_true", help="count processor time, on a machine with other work")
    options = parser.parse_args()
    inputs = Inputs(options.treeline, options.data)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.treeline, Path(folder), options.patience, options.busy, [])
        sizes = ["Five words, ms", "A page, ms", "Largest, MB", "Its seconds", "Against a tenth", "MB held by both"]
        lengths = [*(f"{length:,} words, µs a word" for length in LENGTHS), "MB held by the last"]
        for headings, cases, measure in [
            (sizes, by_size(inputs, bench.folder), bench.sizes),
            (lengths, by_length(inputs), bench.lengths),
        ]:
            if options.table in (None, measure.__name__):
                print()
                row("", *headings)
                print("|---" * (len(headings) + 1) + "|")
                for case in filter(lambda case: re.search(options.only, case.name), cases):
                    row(f"`{case.name}`", *measure(case))
        if options.table in (None, "service"):
            bench.service()
    sys.exit("\n".join(bench.faults) or None)


if __name__ == "__main__":
    main()
