"""Checks treeline with other people's programs. They run the release binary, so build it first."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TREELINE = ROOT / "target/release/treeline"
OPENAPI = ROOT / "openapi/openapi.json"
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def run(*command, **options):
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=900, check=False, **options)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


@contextlib.contextmanager
def serving(*flags, command=(TREELINE, "serve")):
    """Gives the server's URL. Its log is left unread after the first line, which it must survive."""
    with subprocess.Popen([*command, "--port", "0", *flags], stderr=subprocess.PIPE) as server:
        try:
            yield "http://" + json.loads(server.stderr.readline())["address"]
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def url():
    with serving() as address:
        yield address
