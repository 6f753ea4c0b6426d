#!/bin/bash
# Installs treeline from this repository's last commit and from the packed crates, and parses with each binary.
# Both compile in CARGO_TARGET_DIR, by default target/. Arguments go to `cargo install`, such as `--features train`.
set -euo pipefail
cd "$(dirname "$0")/.."
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cargo install --locked --git "file://$PWD" --rev "$(git rev-parse HEAD)" --root "$work/git" "$@" treeline

python3 packaging/release.py "$work/release" --unpack "$work/unpacked"
cd "$work"/unpacked/treeline-[0-9]*
# The lock file expects the weights from the registry.
cargo update --workspace --quiet
cargo install --locked --path . --root "$work/packed" "$@"

cd "$work"
for source in git packed; do
  echo 'We left.' | "$source/bin/treeline" parse --format brackets | grep '(VBD left)'
done
