#!/usr/bin/env bash
set -euo pipefail
[ -d source ] || cd /autograder

# Gradescope starts this as root. The grader runs the student's code as a user of no account,
# so these modes protect the suite and the results even where the kernel offers no sandbox.
mkdir -p results
chmod -R go-rwx source results
chmod go-rwx submission submission_metadata.json 2>/dev/null || true
chmod u+x source/grader

export HOME="${HOME:-/root}"
exec source/grader autograde
