"""What the benchmarks share: the text, the processes and their clocks."""

import argparse
import contextlib
import gzip
import json
import os
import resource
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import IO

HERE = Path(__file__).parent
TREELINE = str(HERE.parent / "target/release/treeline")
# spaCy is given one thread, and the BLAS kernel that it would choose for itself.
PEER_ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")},
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
}


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("conllu", type=Path, help="a CoNLL-U file, whose raw text is the input")
    parser.add_argument("--treeline", default=TREELINE)
    return parser


def read(path: Path) -> str:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return str(file.read())


def sentence_texts(conllu: Path) -> list[str]:
    return [line.split("=", 1)[1].strip() for line in read(conllu).split("\n") if line.startswith("# text =")]


def word_rows(conllu: str) -> list[list[list[str]]]:
    """The columns of each word of each sentence."""
    blocks = ([line.split("\t") for line in block.splitlines()] for block in conllu.strip().split("\n\n"))
    return [[row for row in block if row[0].isdigit()] for block in blocks]


def count_words(treeline: str, file: Path, *flags: str) -> int:
    command = [treeline, "parse", "--layers", "tokens", "--format", "conllu", str(file), *flags]
    return sum(line.split("\t")[0].isdigit() for line in subprocess.check_output(command, text=True).splitlines())


def raw_text(treeline: str, conllu: Path, *flags: str) -> str:
    return subprocess.check_output([treeline, "eval", conllu, "--print-text", *flags], text=True)


def timed(command: list[str], environment: dict[str, str] | None = None) -> tuple[float, float]:
    """Processor seconds and wall seconds, start-up included."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True, env=environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.perf_counter() - started


class Server:
    def __init__(self, process: subprocess.Popen[bytes], port: int) -> None:
        self.process = process
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.ready_after = 0.0

    def cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def megabytes(self, field: str = "VmRSS") -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6

    def reset_peak(self) -> float:
        """Starts `VmHWM` afresh, and returns the megabytes that it starts from."""
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")
        return self.megabytes()

    def post(self, path: str, body: object) -> bytes:
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(self.url + path, json.dumps(body).encode(), headers)
        with urllib.request.urlopen(request) as reply:
            return bytes(reply.read())


@contextlib.contextmanager
def serving(*command: str, log: IO[bytes] | int = subprocess.DEVNULL) -> Iterator[Server]:
    """Runs a server on a free loopback port until the block ends."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    started = time.perf_counter()
    process = subprocess.Popen([*command, "--port", str(port)], stderr=log, env=PEER_ENVIRONMENT)
    server = Server(process, port)
    try:
        while not server.ready_after:
            if process.poll() is not None:
                raise RuntimeError(f"{command[0]} exited with {process.returncode}")
            with contextlib.suppress(OSError), urllib.request.urlopen(f"{server.url}/health/ready"):
                server.ready_after = time.perf_counter() - started
            time.sleep(0.001)
        yield server
    finally:
        process.kill()
        process.wait()
