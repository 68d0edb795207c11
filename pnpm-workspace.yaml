packages:
  - packages/*
  - drivers/*
  - apps/*
  - tools/*

# Any script installs what is missing first, so a fresh checkout needs one command.
verifyDepsBeforeRun: install

allowBuilds:
  # These ship prebuilt binaries; their install scripts only fall back to a compiler.
  "@photostructure/sqlite": false
  classic-level: false
  esbuild: false
  lmdb: false
  lz4: false
  msgpackr-extract: false

# It is an optional peer of debug. With two versions, the Azure SDK is installed twice and stops working.
overrides:
  supports-color: 7.2.0
