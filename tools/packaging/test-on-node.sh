#!/usr/bin/env bash
# Runs tests on another Node, installed under PREFIX:
#   pnpm test:node PREFIX [vitest's arguments]
set -euo pipefail
prefix=$(realpath "$1")
shift
export PATH="$prefix/bin:$PATH"

node --version
node node_modules/vitest/vitest.mjs run "$@"
