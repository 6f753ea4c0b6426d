"""Copies into a folder just the files that the Dockerfile's build stage gets, so that it can be tried without Docker."""

import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def files_under(path: Path) -> list[Path]:
    return [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]


def context() -> set[Path]:
    """What `.dockerignore` lets through. It leaves out everything, and then lists exceptions."""
    everything, *exceptions = (ROOT / ".dockerignore").read_text().split()
    if everything != "*" or not all(line.startswith("!") for line in exceptions):
        sys.exit(".dockerignore must be `*` followed by exceptions")
    return {file for line in exceptions for path in ROOT.glob(line[1:]) for file in files_under(path)}


def copy_stage(folder: Path) -> None:
    sent = context()
    stage = (ROOT / "docker/Dockerfile").read_text().split("\nFROM ")[1]
    for *sources, target in (line.split()[1:] for line in stage.splitlines() if line.startswith("COPY ")):
        for source in sources:
            found = [(path, file) for path in ROOT.glob(source) for file in files_under(path) if file in sent]
            if not found:
                sys.exit(f"the Dockerfile copies {source}, which is missing or is left out by .dockerignore")
            for path, file in found:
                copy = folder / target / (file.relative_to(path) if path.is_dir() else file.name)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, copy)


if __name__ == "__main__":
    copy_stage(Path(sys.argv[1]))
