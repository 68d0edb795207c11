#!/usr/bin/env bash
# Runs tests on another Node, installed with its headers under PREFIX:
#   pnpm test:node PREFIX [vitest's arguments]
set -euo pipefail
prefix=$(realpath "$1")
shift
export PATH="$prefix/bin:$PATH"

# These addons fit one major version of Node, so this builds others and puts the first ones back.
addons=()
trap 'for addon in "${addons[@]}"; do rm -rf "$addon/build"; mv "$addon/build-aside" "$addon/build"; done' EXIT
rebuild() {
  local addon
  addon=$(realpath "$1")
  [ -d "$addon/build-aside" ] || mv "$addon/build" "$addon/build-aside"
  addons+=("$addon")
  # Without optimisation that takes seconds, not minutes. libuv's headers may lie beside Node's.
  local flags="-O0 -w -idirafter $prefix/include"
  (cd "$addon" && CFLAGS="$flags" CXXFLAGS="$flags" npm_config_nodedir="$prefix" npm run --silent "$2" > /dev/null)
}
rebuild node_modules/better-sqlite3 build-release

node --version
node node_modules/vitest/vitest.mjs run "$@"
