#!/usr/bin/env bash
# Tries slurm-batch.sh and `grader serve --slurm` on a private one-node Slurm that listens on
# loopback only. One task of the script is killed. The grades of both must equal a single run's.
# It needs root, the packages slurm-wlm and munge, and `make` to have been run.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
daemons=()
trap 'kill "${daemons[@]}"; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
chmod 755 .
mkdir state spool
export GRADER="${GRADER:-$project/pathgrade}" SLURM_CONF="$scratch/slurm.conf" CPUS=1

cat >slurm.conf <<CONF
ClusterName=check
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES State=UP
CONF
mungekey --create --keyfile="$scratch/munge.key"
munged --foreground --force --socket="$scratch/munge.socket" --key-file="$scratch/munge.key" \
    --pid-file="$scratch/munge.pid" --seed-file="$scratch/munge.seed" 2>munged.log &
daemons+=($!)
sleep 1
slurmctld -D >slurmctld.log 2>&1 &
daemons+=($!)
slurmd -D -N localhost >slurmd.log 2>&1 &
daemons+=($!)

within_minutes() {
    for _ in $(seq 3000); do
        if "$@"; then return; fi
        sleep 0.1
    done
    tail ./*.log
    exit 1
}
is_up() { [ "$(sinfo -h -o %T 2>/dev/null)" = idle ]; }
is_drained() { [ -z "$(squeue -h)" ]; }
submit() { "$project/scripts/slurm-batch.sh" 4 micromouse class merged --no-explain; }

"$GRADER" init micromouse class --examples
within_minutes is_up
submit
within_minutes test -e merged.shards/2/pathgrade.sqlite
scancel --signal=KILL --full "$(squeue -h -n grade -o %F | head -n 1)_2"
within_minutes is_drained
grep 'holds no finished batch' merged.shards/merge.log

submit
within_minutes is_drained
"$GRADER" batch micromouse class --no-explain --out single
diff merged/results.json single/results.json
echo "Four shards under Slurm equal one run."

mkdir term
(echo id && ls class) >term/roster.csv
cat >term/course.toml <<COURSE
format = 1
name = "On a cluster"
time_zone = "UTC"
roster = "roster.csv"
assignment = [{ name = "maze", suite = "micromouse", due = "2099-01-01" }]
COURSE
"$GRADER" serve term --port 0 --jobs 1 --slurm 2 >address &
daemons+=($!)
within_minutes test -s address
students=()
while IFS=, read -r id link; do
    XDG_CONFIG_HOME=$scratch "$GRADER" submit maze "class/$id" --link "$link" >/dev/null 2>&1 &
    students+=($!)
done < <("$GRADER" course links term --url "$(cat address)" | tail -n +2)
wait "${students[@]}" || true
if grep warning term/grades/server.log; then exit 1; fi
"$GRADER" holds term
scores() { cut -d, -f1,"$(head -n 1 "$1" | tr , '\n' | grep -nx score | cut -d: -f1)" "$1"; }
diff <(scores term/grades/maze/grades.csv) <(scores single/grades.csv)
echo "A server gave Slurm $(grep -c 'back from Slurm' term/grades/server.log) jobs, and its grades equal that run."
grep -q 'back from Slurm' term/grades/server.log
