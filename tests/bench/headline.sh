#!/usr/bin/env bash
# Measures the figures of docs/benchmarks.md on a repository, with the fusectl on the PATH and a private daemon.
# Usage: headline.sh REPOSITORY SERVICE FILE
# FILE is a C# file that is appended to, and put back afterwards.
set -euo pipefail

cd "$1"
symbol=$2 file=$3
scratch=$(mktemp -d)
export FUSE_HOME="$scratch/home"
cp "$file" "$scratch/original"
trap 'fusectl daemon stop >/dev/null; cp "$scratch/original" "$file"; rm -rf "$scratch"' EXIT

# Prints the median wall time of a command, running a preparation before each run.
median() {
  local label=$1 runs=$2 prepare=$3 began run
  shift 3
  for ((run = 0; run < runs; run++)); do
    "$prepare" >/dev/null
    began=${EPOCHREALTIME//[.,]/}
    "$@" >/dev/null
    echo $((${EPOCHREALTIME//[.,]/} - began))
  done | sort -n | awk -v label="$label" '{ all[NR] = $1 } END { printf "%-34s %9.1f ms (median of %d)\n", label, all[int((NR + 1) / 2)] / 1000, NR }'
}

stop() { fusectl daemon stop; }
edit() { echo "// $RANDOM" >>"$file"; }
forget() { stop && rm -rf "$FUSE_HOME"; }

median "cold syntax index" 5 forget fusectl index --syntax-only
median "restart to a first answer" 5 stop fusectl find "$symbol"
median "cold semantic graph" 1 forget fusectl index
fusectl daemon status
median "restart to the semantic graph" 3 stop fusectl index
sleep 5 # Lets the word index commit.
median "warm find" 201 true fusectl find "$symbol"
median "warm resolve --service" 201 true fusectl resolve --service "$symbol"
median "edit to current semantic edges" 11 edit fusectl index
median "edit to resolve --service" 11 edit fusectl resolve --service "$symbol"
