"""Draws requests for every route and option, and compares the cost that the server plans with what each takes.

It prints a Markdown table, and fails if a request takes over four times its planned processor time or memory.
Each request gets a fresh server on the loopback address, which a tiny request of the same kind has warmed up.
"""

import argparse
import http.client
import itertools
import json
import re
import sys
import tempfile
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from cases import FOLDERS
from common import TREELINE, Server, serving
from draws import Drawer, Request

TOLERANCE = 4
# A plan counts time in words of ordinary text.
SECONDS_FOR_A_WORD = 6e-6
# Before a body has a plan, the server admits it by its size: this many bytes for a word, and this much memory a byte.
BYTES_FOR_A_WORD, READING_FACTOR = 5, 200
# A plan counts as at least this much. The allocator takes memory in huge pages, whose first use takes milliseconds.
LEAST_SECONDS, LEAST_MEGABYTES = 0.005, 6
WARM_UP_WORDS = 3


@dataclass
class Outcome:
    status: int
    seconds: float
    megabytes: float
    planned_seconds: float
    planned_megabytes: float

    def ratios(self) -> tuple[float, float]:
        return self.seconds / self.planned_seconds, self.megabytes / self.planned_megabytes


def send(server: Server, request: Request) -> int:
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("POST", request.path, request.body, {"Content-Type": request.media_type})
    reply = connection.getresponse()
    while reply.read(1 << 20):
        pass
    return reply.status


def last_plan(log: Path, route: str) -> dict[str, int]:
    """That of the second request to the route. The log is written by a thread of its own, so this waits for it."""
    for _ in range(1000):
        lines = [json.loads(line) for line in log.read_text().split("\n")[:-1]]
        ends = [at for at, line in enumerate(lines) if line.get("method") == "POST"]
        if len(ends) == 2:
            plans = [line for line in lines[ends[0] :] if line.get("message") == "planned"]
            if not plans and lines[ends[1]]["status"] == 200:
                raise RuntimeError(f"the server logged no plan for {route}")
            return plans[-1] if plans else {"time": 0, "scratch": 0, "held": 0}
        time.sleep(0.01)
    raise RuntimeError(f"the log lacks a request to {route}")


def measure(treeline: str, timeout: float, warm_up: Request, request: Request) -> Outcome:
    flags = ["--threads", "1", "--log-level", "debug", "--timeout", str(timeout), *FOLDERS]
    with tempfile.NamedTemporaryFile() as log, serving(treeline, "serve", *flags, log=log) as server:
        send(server, warm_up)
        idle, used = server.reset_peak(), server.cpu_seconds()
        status = send(server, request)
        seconds, megabytes = server.cpu_seconds() - used, server.megabytes("VmHWM") - idle
        plan = last_plan(Path(log.name), request.path)
    words = plan["time"] + len(request.body) / BYTES_FOR_A_WORD
    memory = max(plan["scratch"] + plan["held"], READING_FACTOR * len(request.body)) / 1e6
    return Outcome(
        status, seconds, megabytes, max(words * SECONDS_FOR_A_WORD, LEAST_SECONDS), max(memory, LEAST_MEGABYTES)
    )


def describe(request: Request) -> str:
    body = request.body.decode()
    if request.media_type == "application/json":
        body = json.dumps({name: json.dumps(value)[:40] for name, value in json.loads(body).items()})
    return f"{request.path[:150]}, {len(request.body):,} bytes: {body[:500]!s}".replace("\n", " ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--treeline", default=TREELINE)
    parser.add_argument("--only", default="", help="a pattern for the routes")
    parser.add_argument("--draws", type=int, default=40, help="for each route")
    parser.add_argument("--words", type=int, default=30_000, help="the most in a request")
    parser.add_argument("--timeout", type=float, default=20, help="the server's deadline, in seconds")
    parser.add_argument("--seed", type=int, default=0, help="the first")
    options = parser.parse_args()
    faults = []
    print("| Route | Answered | Refused | Stopped | Most time over the plan | Most memory over the plan |")
    print("|---" * 6 + "|")
    with serving(options.treeline, "serve", "--threads", "1", *FOLDERS) as prober:
        openapi, listed = (
            json.load(urllib.request.urlopen(prober.url + path)) for path in ["/openapi.json", "/v1/models"]
        )
        names = [model["name"] for model in listed["models"]]
        # The languages' models are all of one kind, so one stands for them.
        drawer = Drawer(openapi, [name for name in names if name.startswith(("en", "fr"))])
        for number, route in enumerate(drawer.routes):
            if not re.search(options.only, route):
                continue
            # Many options do not go together, which a tiny request shows.
            seeds = (options.seed + 10_000 * number + 2 * step for step in range(100 * options.draws))
            valid = (seed for seed in seeds if send(prober, drawer.draw(route, seed, WARM_UP_WORDS)) == 200)
            outcomes = []
            for seed in itertools.islice(valid, options.draws):
                request = drawer.draw(route, seed, options.words)
                outcome = measure(options.treeline, options.timeout, drawer.draw(route, seed, WARM_UP_WORDS), request)
                outcomes.append(outcome)
                if max(outcome.ratios()) > TOLERANCE or outcome.status == 500:
                    faults.append(f"seed {seed}: {outcome}\n  {describe(request)}")
            if len(outcomes) < options.draws:
                faults.append(f"{route}: too few of the drawn requests are valid")
                continue
            kinds = [sum(outcome.status // 100 == kind for outcome in outcomes) for kind in (2, 4, 5)]
            worst = [f"{max(ratios):.1f}" for ratios in zip(*(outcome.ratios() for outcome in outcomes), strict=True)]
            print("|", " | ".join([f"`{route}`", *map(str, kinds), *worst]), "|", flush=True)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
