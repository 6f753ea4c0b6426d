"""Each way to install has its files and resolves its dependencies. packaging/test-install.sh compiles them too."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT, run

EMBEDDED = re.findall(r'include_bytes!\("([^"]+)"\)', (ROOT / "models/lib.rs").read_text())
HOST = run("rustc", "--print", "host-tuple").strip()


def packages(folder, *flags):
    metadata = run("cargo", "metadata", "--format-version", "1", "--filter-platform", HOST, *flags, cwd=folder)
    return {package["name"]: package for package in json.loads(metadata)["packages"]}


def assert_has_what_it_embeds(folder):
    included = [
        source.parent / name
        for source in [*folder.glob("src/**/*.rs"), *folder.glob("models/lib.rs")]
        for name in re.findall(r'include_(?:bytes|str)!\("([^"]+)"\)', source.read_text())
        if "tests/fixtures" not in name
    ]
    assert included and [file for file in included if not file.is_file()] == []


def test_the_dockerfiles_build_stage_has_its_files(tmp_path):
    run(sys.executable, ROOT / "docker/build_stage.py", tmp_path)
    assert "treeline-models" in packages(tmp_path, "--locked")
    assert_has_what_it_embeds(tmp_path)
    assert os.access(tmp_path / "build-static.sh", os.X_OK)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as one commit, with only the start of each large file."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (ROOT / name).open("rb") as file:
                (folder / name).write_bytes(file.read(500_000))
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for command in [["init"], ["add", "."], ["commit", "-m", "All"]]:
        run(*git, *command, cwd=folder)
    return folder


def test_the_documented_install_from_git_gets_as_far_as_compiling(repository, tmp_path):
    documented = re.search(r"cargo install .*--git URL.*", (ROOT / "docs/deployment.md").read_text())[0]
    refuser = tmp_path / "refuser"
    refuser.write_text('#!/bin/sh\ncase "$*" in *--emit=*) echo ASKED TO COMPILE >&2; exit 1;; esac\nexec "$@"\n')
    refuser.chmod(0o755)
    # The clone goes to a Cargo home of its own, which shares the downloaded crates.
    home = tmp_path / "home"
    home.mkdir()
    for name in ["registry", "config.toml"]:
        (home / name).symlink_to(Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo")) / name)
    command = documented.replace("URL", repository.as_uri()).split()
    environment = {**os.environ, "RUSTC_WRAPPER": str(refuser), "CARGO_HOME": str(home)}
    environment["CARGO_TARGET_DIR"] = str(tmp_path / "target")
    log = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False).stderr
    assert "Installing treeline v" in log and "ASKED TO COMPILE" in log, log


def test_a_windows_checkout_has_the_same_bytes(repository, tmp_path):
    run("git", "clone", "--config", "core.autocrlf=true", repository, tmp_path)
    names = run("git", "ls-files", cwd=repository).splitlines()
    assert [name for name in names if (tmp_path / name).read_bytes() != (repository / name).read_bytes()] == []


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    run(sys.executable, ROOT / "packaging/release.py", folder / "workspace", "--unpack", folder / "unpacked")
    yield folder
    shutil.rmtree(folder)


def test_the_packed_crates_are_small_and_resolve(release):
    crates = list(release.glob("workspace/target/package/*.crate"))
    assert len(crates) >= len(EMBEDDED) + 2 and max(crate.stat().st_size for crate in crates) <= 10_000_000
    (unpacked,) = release.glob("unpacked/treeline-[0-9]*")
    ours = [package for name, package in packages(unpacked).items() if name.startswith("treeline")]
    assert {Path(package["manifest_path"]).parent.name for package in ours} == {crate.stem for crate in crates}
    assert_has_what_it_embeds(unpacked)


def test_the_packed_weights_are_the_models(release):
    consumer = release / "unpacked/consumer"
    (consumer / "src").mkdir(parents=True)
    (consumer / "Cargo.toml").write_text(
        '[package]\nname = "consumer"\nedition = "2024"\n'
        '[dependencies]\ntreeline-models = { version = "*", features = ["english", "languages"] }\n'
    )
    (consumer / "src/main.rs").write_text(
        "fn main() { for (name, file) in treeline_models::MODELS { std::fs::write(name, file).unwrap() } }"
    )
    run("cargo", "run", "--target-dir", "target", cwd=consumer)
    for file in EMBEDDED:
        assert (consumer / Path(file).stem).read_bytes() == (ROOT / "models" / file).read_bytes(), file
