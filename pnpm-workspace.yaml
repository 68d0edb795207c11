packages:
  - packages/*
  - drivers/*
  - apps/*

# Any script installs what is missing first, so a fresh checkout needs one command.
verifyDepsBeforeRun: install

# These ship prebuilt binaries; their install scripts only fall back to a compiler.
allowBuilds:
  lmdb: false
  lz4: false
  msgpackr-extract: false
