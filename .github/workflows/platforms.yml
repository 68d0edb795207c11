name: Platforms

# It has never been run. Once it passes, run it on pushes too, and say so in docs/installing.md.
on:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  desktop:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - run: npx --yes pnpm@12 install --frozen-lockfile
      - run: npx --yes pnpm@12 demo
      - run: npx --yes pnpm@12 test packages/core drivers/local packages/sqlite/test/protect frozen

  image:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build --tag stillopen . && docker run --rm stillopen --version
