#!/usr/bin/env bash
# Installs a wheel as a student does, and runs a kit's `make test` with no Rust on PATH.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
PIPX_HOME="$scratch/pipx" PIPX_BIN_DIR="$scratch/bin" pipx install "${1:?give the wheel}"
export PATH="$scratch/bin:/usr/bin:/bin"
cd "$scratch"

examples="$project/testcases/dijkstras/submissions"
if grep -qF "$(head -n 1 "$examples/right-textbook/src/dijkstras.cpp")" bin/grader; then
    echo "the wheel holds a solution" >&2
    exit 1
fi
grader init "$project/testcases/dijkstras" work --public
cp "$examples/right-textbook/src/dijkstras.cpp" work
make -C work test
echo "the wheel runs a kit"
