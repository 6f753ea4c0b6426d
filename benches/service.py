"""The service under load from wrk, on loopback, beside spaCy behind FastAPI.

Run it with a Python that has spaCy, en_core_web_sm, fastapi, uvicorn, uvloop and httptools.
"""

import contextlib
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from urllib.error import HTTPError

from common import HERE, Server, arguments, raw_text, sentence_texts, serving

SECONDS = 8
# The default queue of small requests, for each thread.
QUEUE = 256


@dataclass
class Load:
    statuses: dict[str, int]
    failures: int
    seconds: float
    median_ms: float
    p99_ms: float
    worst_ms: float
    cpu_seconds: float

    @property
    def rate(self) -> float:
        return self.statuses["200"] / self.seconds


def wrk(server: Server, bodies: Path, connections: int, *script_arguments: str) -> Load:
    options = ["-t1", f"-c{connections}", f"-d{SECONDS}s", "--timeout", "10s", "-s", str(HERE / "requests.lua")]
    before = server.cpu_seconds()
    report = subprocess.check_output(["wrk", *options, f"{server.url}/v1/analyze", "--", bodies, *script_arguments])
    return Load(**json.loads(report.splitlines()[-1]), cpu_seconds=server.cpu_seconds() - before)


@contextlib.contextmanager
def flood(server: Server, body: object, clients: int) -> Iterator[list[int]]:
    """Keeps this many large requests going until the block ends, and collects their statuses."""
    stop, statuses = Event(), list[int]()

    def client() -> None:
        while not stop.is_set():
            try:
                server.post("/v1/analyze", body)
                statuses.append(200)
            except HTTPError as refusal:
                statuses.append(refusal.code)
                stop.wait(1)

    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(client) for _ in range(clients)]
        try:
            yield statuses
        finally:
            stop.set()
        for finished in running:
            finished.result()


def compare(treeline: str, bodies: Path, _: str) -> None:
    peer = [sys.executable, "-m", "uvicorn", "--app-dir", str(HERE), "spacy_peer:app", "--no-access-log"]
    figures = []
    for name, command in [("spaCy behind FastAPI", peer), ("treeline", [treeline, "serve"])]:
        with serving(*command) as server:
            busy, alone = wrk(server, bodies, 32), wrk(server, bodies, 1)
        figures.append((busy.statuses["200"] / busy.cpu_seconds, alone.median_ms))
        print(f"{name}: {figures[-1][0]:,.0f} requests per CPU second; alone, median {alone.median_ms:.3f} ms")
    (peer_rate, peer_median), (rate, median) = figures
    print(f"{rate / peer_rate:.1f} times the requests, and 1/{peer_median / median:.1f} of the latency")


def overload(treeline: str, bodies: Path, _: str) -> None:
    with serving(treeline, "serve", "--threads", "2") as server:
        peak = max(wrk(server, bodies, connections).rate for connections in (16, 64, 2 * QUEUE))
        print(f"peak: {peak:,.0f} requests a second")
        for connections in (640, 10 * 2 * QUEUE):
            load = wrk(server, bodies, connections)
            print(f"{connections} connections: {load.rate / peak:.0%} of peak, {load.statuses}, {load.failures} failed")


def fairness(treeline: str, bodies: Path, text: str) -> None:
    long_sentences = {"tokens": [text.split()[:2000]] * 12}
    for name, body in [("large documents", {"text": text * 20}), ("2,000-word sentences", long_sentences)]:
        with serving(treeline, "serve") as server, flood(server, body, 10) as statuses:
            time.sleep(1)
            load = wrk(server, bodies, 1)
        print(
            f"one sentence beside {name} ({statuses.count(429)} refused): "
            f"median {load.median_ms:.1f} ms, p99 {load.p99_ms:.1f} ms, worst {load.worst_ms:.1f} ms"
        )


def memory(treeline: str, bodies: Path, text: str) -> None:
    with serving(treeline, "serve") as server:
        answered, sizes = 0, list[str]()
        while answered < 1_000_000:
            answered += wrk(server, bodies, 32, f"w{len(sizes)}x").statuses["200"]
            sizes.append(f"{server.megabytes():.0f}")
        print(f"MB resident over {answered:,} requests with ever-new words: {' '.join(sizes)}")
    with serving(treeline, "serve") as server:
        with flood(server, {"text": text * (13_500_000 // len(text))}, 8) as statuses:
            time.sleep(5 * SECONDS)
        counts = {status: statuses.count(status) for status in set(statuses)}
        print(f"flood of requests near the word limit {counts}: peak {server.megabytes('VmHWM'):,.0f} MB")


def main() -> None:
    parts = {part.__name__: part for part in (compare, overload, fairness, memory)}
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with tempfile.TemporaryDirectory() as folder:
        bodies = Path(folder, "bodies.jsonl")
        bodies.write_text("".join(json.dumps({"text": text}) + "\n" for text in sentence_texts(options.conllu)))
        for name in [options.only] if options.only else parts:
            parts[name](options.treeline, bodies, raw_text(options.treeline, options.conllu))


if __name__ == "__main__":
    main()
