#!/usr/bin/env bash
# Builds Fuse, gets a .NET SDK, and tries both on a copy of the sample shop, through a private daemon.
set -euo pipefail

cd "$(dirname "$0")/.."
# The dev profile builds in a third of the time, and `cargo test` reuses it.
cargo build --locked
fusectl="$(cd "${CARGO_TARGET_DIR:-target}/debug" && pwd)/fusectl"
DOTNET_ROOT=$(bash packaging/ensure-sdk.sh)
scratch=$(mktemp -d)
export DOTNET_ROOT FUSE_HOME="$scratch/home"
trap 'cd /; "$fusectl" daemon stop >/dev/null; rm -rf "$scratch"' EXIT

cp -R tests/fixtures/shop "$scratch/shop"
cd "$scratch/shop"
git init --quiet

# Runs fusectl, and fails unless it ends with the given status.
show() {
  local expected=$1 status=0
  shift
  printf '\n$ fusectl %s\n' "$*"
  "$fusectl" "$@" || status=$?
  if ((status != expected)); then
    echo "Expected exit status $expected, got $status" >&2
    exit 1
  fi
}

file=src/Shop.Application/Orders/OrderService.cs
sed 's/order\.MarkPaid();/order.MarkPayed();/' "$file" >../broken.cs
sed 's/order\.MarkPayed();/order.MarkPaid(); \/\/ mended/' ../broken.cs >../mended.cs

show 0 resolve --service IOrderService
show 0 index
show 1 check --file "$file" --content-file ../broken.cs
show 0 check --file "$file" --content-file ../mended.cs
printf '\nFuse works here. To install it: cargo install --locked --path .\n'
