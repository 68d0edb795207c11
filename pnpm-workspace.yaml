packages:
  - packages/*
  - drivers/*
  - apps/*
  - tools/*

# Any script installs what is missing first, so a fresh checkout needs one command.
verifyDepsBeforeRun: install

allowBuilds:
  # Its install script fetches a prebuilt binary, or else compiles one.
  better-sqlite3: true
  # These ship prebuilt binaries; their install scripts only fall back to a compiler.
  classic-level: false
  lmdb: false
  lz4: false
  msgpackr-extract: false

# Compiles through npm, which passes settings such as nodedir on to node-gyp; pnpm does not.
patchedDependencies:
  better-sqlite3: patches/better-sqlite3.patch

# It is an optional peer of debug. With two versions, the Azure SDK is installed twice and stops working.
overrides:
  supports-color: 7.2.0
