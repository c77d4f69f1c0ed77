#!/usr/bin/env bash
# Measures the figures of docs/benchmarks.md on a repository, with the fusectl on the PATH and a private daemon.
# Usage: headline.sh REPOSITORY SYMBOL
set -euo pipefail

cd "$1"
symbol=$2
scratch=$(mktemp -d)
export FUSE_HOME="$scratch/home"
trap 'fusectl daemon stop >/dev/null; rm -rf "$scratch"' EXIT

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
forget() { stop && rm -rf "$FUSE_HOME"; }

median "cold syntax index" 5 forget fusectl index --syntax-only
median "restart to a first answer" 5 stop fusectl find "$symbol"
fusectl index >/dev/null
median "warm find" 201 true fusectl find "$symbol"
median "warm resolve --service" 201 true fusectl resolve --service "$symbol"
fusectl daemon status
