"""Makes the packages to publish, none of them over 10 MB.

It lays out a workspace in a new folder, in which each embedded model is cut into packages of its own and
`treeline-models` joins them again at compile time. `cargo publish --workspace` in that folder publishes them all.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MAX_PACKAGE_BYTES = 10_000_000
# Room is left for the card, and for weights that gzip cannot shrink.
PART_BYTES = 9_500_000
ENTRY = re.compile(r'#\[cfg\(feature = "([\w-]+)"\)\]\s*\("([\w-]+)", (include_bytes!\("([^"]+)"\))\)')
JOIN = """
const fn join<const BYTES: usize>(mut parts: &[&[u8]]) -> [u8; BYTES] {
    let mut whole = [0; BYTES];
    let mut rest: &mut [u8] = &mut whole;
    while let [part, later @ ..] = parts {
        let (place, after) = rest.split_at_mut(part.len());
        place.copy_from_slice(part);
        rest = after;
        parts = later;
    }
    assert!(rest.is_empty());
    whole
}
"""


@dataclass
class Manifest:
    """What the weights' packages share with `treeline-models`."""

    package: dict[str, str]
    features: dict[str, list[str]]

    def text(self, name: str, description: str) -> str:
        fields = {**self.package, "name": name, "description": description}
        return table("package", fields) + table("lib", {"path": "lib.rs", "test": False, "doctest": False})


def table(name: str, fields: dict[str, str] | dict[str, list[str]] | dict[str, object]) -> str:
    return f"[{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items()) + "\n"


def cargo(*arguments: str, folder: Path) -> str:
    return subprocess.run(["cargo", *arguments], cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def write_parts(name: str, file: Path, manifest: Manifest, folder: Path) -> list[str]:
    """Returns the names of the model's packages."""
    weights = file.read_bytes()
    packages = []
    for number, start in enumerate(range(0, len(weights), PART_BYTES), 1):
        package = f"treeline-weights-{name}-{number}"
        description = f"Part {number} of treeline's model `{name}`"
        part = folder / package
        part.mkdir(parents=True)
        (part / "Cargo.toml").write_text(manifest.text(package, description))
        (part / "lib.rs").write_text(f'//! {description}.\n\npub const BYTES: &[u8] = include_bytes!("weights");\n')
        (part / "weights").write_bytes(weights[start : start + PART_BYTES])
        # The card has the licence and the credits.
        shutil.copy(file.with_suffix(".md"), part / "README.md")
        if "WordNet" in (part / "README.md").read_text():
            shutil.copy(ROOT / "models/LICENSE-WORDNET", part)
        packages.append(package)
    return packages


def write_models(workspace: Path) -> None:
    original = tomllib.loads((ROOT / "models/Cargo.toml").read_text())
    manifest = Manifest(original["package"], original["features"])
    library = (ROOT / "models/lib.rs").read_text()
    entries = ENTRY.findall(library)
    if len(entries) != library.count("include_bytes!"):
        sys.exit('each model in models/lib.rs must be `#[cfg(feature = "F")] ("NAME", include_bytes!("FILE"))`')
    dependencies = ""
    for feature, name, inclusion, file_name in entries:
        file = ROOT / "models" / file_name
        packages = write_parts(name, file, manifest, workspace / "weights")
        parts = ", ".join(f"{package.replace('-', '_')}::BYTES" for package in packages)
        joined = f"&join::<{file.stat().st_size}>(&[{parts}])"
        library = library.replace(inclusion, joined if len(packages) > 1 else parts)
        for package in packages:
            manifest.features[feature].append(f"dep:{package}")
            source = {"version": f"={manifest.package['version']}", "path": f"../weights/{package}", "optional": True}
            dependencies += table(f"dependencies.{package}", source)
    folder = workspace / "models"
    folder.mkdir()
    own = manifest.text(manifest.package["name"], manifest.package["description"])
    (folder / "Cargo.toml").write_text(own + table("features", manifest.features) + dependencies)
    (folder / "lib.rs").write_text(f"{library}\n#[allow(dead_code)]{JOIN}")


def write_crate(workspace: Path) -> None:
    listed = cargo("package", "--list", "--allow-dirty", "--quiet", "--package", "treeline", folder=ROOT).splitlines()
    # Cargo reads no manifest whose benchmarks are missing, though it does not pack them.
    for file in [*(ROOT / name for name in listed), *ROOT.glob("benches/*.rs")]:
        if file.is_file():
            copy = workspace / file.relative_to(ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)


def unpack(crates: list[Path], folder: Path) -> None:
    """Cargo, run in or under `folder`, then takes the packages from there as if they were published."""
    for crate in crates:
        shutil.unpack_archive(crate, folder, "gztar")
    patches = "[patch.crates-io]\n"
    for crate in crates:
        name = tomllib.loads((folder / crate.stem / "Cargo.toml").read_text())["package"]["name"]
        patches += f'{name} = {{ path = "{crate.stem}" }}\n' if name != "treeline" else ""
    (folder / ".cargo").mkdir()
    (folder / ".cargo/config.toml").write_text(patches)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder outside the repository")
    parser.add_argument("--unpack", type=Path, metavar="FOLDER", help="also unpack the packages here, to try them")
    options = parser.parse_args()
    workspace = options.folder.resolve()
    workspace.mkdir(parents=True)
    write_crate(workspace)
    write_models(workspace)
    # This adds the new packages to the lock file, and moves no other.
    cargo("update", "--workspace", "--quiet", folder=workspace)
    cargo("package", "--workspace", "--no-verify", "--quiet", "--target-dir", "target", folder=workspace)
    crates = sorted(workspace.glob("target/package/*.crate"))
    for crate in crates:
        print(f"{crate.stat().st_size / 1e6:5.1f} MB  {crate}")
    if large := [crate.name for crate in crates if crate.stat().st_size > MAX_PACKAGE_BYTES]:
        sys.exit(f"over 10 MB: {', '.join(large)}")
    if options.unpack:
        unpack(crates, options.unpack)


if __name__ == "__main__":
    main()
