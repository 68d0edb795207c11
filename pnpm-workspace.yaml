packages:
  - packages/*
  - drivers/*
  - apps/*

# Any script installs what is missing first, so a fresh checkout needs one command.
verifyDepsBeforeRun: install

allowBuilds:
  # Its install script fetches a prebuilt binary, or else compiles one.
  better-sqlite3: true
  # These ship prebuilt binaries; their install scripts only fall back to a compiler.
  lmdb: false
  lz4: false
  msgpackr-extract: false

# Compiles through npm, which passes settings such as nodedir on to node-gyp; pnpm does not.
patchedDependencies:
  better-sqlite3: patches/better-sqlite3.patch
