#!/usr/bin/env bash
# Type-checks the workspace for macOS. It needs that target's standard library, from
# `rustup target add aarch64-apple-darwin` or conda-forge's rust-std-aarch64-apple-darwin.
set -euo pipefail
cd "$(dirname "$0")/.."
# blake3's assembly would need a C compiler for macOS.
cargo check --workspace --all-targets --locked --target aarch64-apple-darwin --features blake3/pure
