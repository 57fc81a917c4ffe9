#!/usr/bin/env bash
set -euo pipefail

# Each is a program, and the package that has it.
missing=()
for pair in make:make cc:gcc g++:g++ python3:python3 @MORE@; do
    command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
done
if [ "${#missing[@]}" -gt 0 ]; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
fi
