#!/usr/bin/env bash
# Runs tests on another Node, installed with its headers under PREFIX:
#   pnpm test:node PREFIX [vitest's arguments]
set -euo pipefail
prefix=$(realpath "$1")
shift
export PATH="$prefix/bin:$PATH"

# better-sqlite3 fits one major version of Node, so this builds another and puts the first one back.
addon=$(realpath node_modules/better-sqlite3)
[ -d "$addon/build-aside" ] || mv "$addon/build" "$addon/build-aside"
trap 'rm -rf "$addon/build"; mv "$addon/build-aside" "$addon/build"' EXIT
# Without optimisation that takes seconds, not minutes.
(cd "$addon" && CFLAGS="-O0 -w" CXXFLAGS="-O0 -w" npm_config_nodedir="$prefix" npm run --silent build-release > /dev/null)

node --version
node node_modules/vitest/vitest.mjs run "$@"
