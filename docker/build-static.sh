#!/bin/sh
# Builds a binary that needs no other file, and copies it to the path given.
set -eu
target=$(rustc --print host-tuple)
RUSTFLAGS='-C target-feature=+crt-static -C strip=symbols' cargo build --release --locked --target "$target"
cp "${CARGO_TARGET_DIR:-target}/$target/release/treeline" "$1"
