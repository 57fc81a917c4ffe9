#!/usr/bin/env bash
# Grades a class as a Slurm job array, then merges the shards into OUT.
# Run it again to pick up after a failed task: finished work is kept in OUT.shards.
# sbatch takes its own settings from the environment, such as SBATCH_PARTITION and SBATCH_TIMELIMIT.
set -euo pipefail
if [ "$#" -lt 4 ]; then
    echo "usage: $0 SHARDS SUITE SUBMISSIONS OUT [more flags for grader batch]" >&2
    exit 2
fi
shards=$1 suite=$2 submissions=$3 out=${4%/}
shift 4
grader=$(command -v "${GRADER:-grader}")
mkdir -p "$out.shards"

array=$(sbatch --parsable --job-name=grade --array="1-$shards" --cpus-per-task="${CPUS:-2}" \
    --output="$out.shards/%a.log" /dev/stdin \
    "$shards" "$out.shards" "$grader" batch "$suite" "$submissions" "$@" <<'TASK'
#!/bin/sh
shards=$1 folder=$2
shift 2
exec "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$folder/$SLURM_ARRAY_TASK_ID" --jobs "$SLURM_CPUS_PER_TASK"
TASK
)

folders=()
for number in $(seq "$shards"); do folders+=("$out.shards/$number"); done
# After any ending, because merge itself says which shard is unfinished.
sbatch --job-name=merge --dependency="afterany:${array%;*}" --output="$out.shards/merge.log" /dev/stdin \
    "$grader" merge "${folders[@]}" --out "$out" <<'TASK'
#!/bin/sh
exec "$@"
TASK
echo "The summary will be in $out.shards/merge.log"
