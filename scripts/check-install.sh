#!/usr/bin/env bash
# Installs the committed tree from a git URL and from its .crate files, deletes the sources, and
# uses each installed grader alone. It takes about ten minutes on two cores.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export CARGO_TARGET_DIR="$scratch/target"
git clone -q "$project" checkout

cargo install --locked --root from-git --git "file://$scratch/checkout" pathgrade pathgrade-bins

(cd checkout && cargo package --locked --no-verify --workspace --exclude pathgrade-bench)
mkdir crates
for crate in target/package/*.crate; do tar xf "$crate" -C crates; done
# With no registry between them, the packages find each other by path.
patches=()
for folder in "$scratch"/crates/pathgrade-[a-z]*; do
    name=$(basename "$folder")
    patches+=(--config "patch.crates-io.${name%-*}.path='$folder'")
done
cargo install --locked --root from-crates --path crates/pathgrade-bins-*
cargo install --root from-crates --path crates/pathgrade-[0-9]* "${patches[@]}"

mv checkout/testcases expected
rm -rf checkout crates target

for way in from-git from-crates; do
    "$way/bin/generate_map" 10 | "$way/bin/dijkstras" >/dev/null
    mkdir "$way/alone"
    mv "$way/bin/grader" "$way/alone"
    rm -r "${way:?}/bin"
    (
        cd "$way/alone"
        for file in "$scratch"/expected/{*,recipes/*}/assignment.toml; do
            suite=$(dirname "$file")
            ./grader init "$(basename "$suite")" "$(basename "$suite")-copy"
            diff -r "$suite" "$(basename "$suite")-copy"
        done
        rm dijkstras-copy/cases/*/*.out
        ./grader bless dijkstras-copy
        diff -r "$scratch/expected/dijkstras" dijkstras-copy
        ./grader bench dijkstras
        ./grader batch micromouse micromouse-copy/submissions --out grades --no-explain
        ./grader mark grades --no-open >address &
        until [ -s address ]; do sleep 0.1; done
        curl --fail --silent --noproxy '*' --output /dev/null "$(head -n 1 address)"
        kill $!
        ./grader audit prog5
    )
    echo "$way: works alone"
done
