#!/usr/bin/env bash
# Type-checks the workspace for macOS. It needs that target's standard library, from
# `rustup target add aarch64-apple-darwin` or conda-forge's rust-std-aarch64-apple-darwin.
set -euo pipefail
cd "$(dirname "$0")/.."
# Some crates have C code. A type check links nothing, so it needs no C compiler for macOS.
export CC_aarch64_apple_darwin=true AR_aarch64_apple_darwin=true
cargo check --workspace --all-targets --locked --target aarch64-apple-darwin
