// The records that say where an LMDB file's trees are. page.ts has the layout of the trees themselves.
import { HEADER, WORD } from "./page.js";

/** One tree's record. */
export const TABLE = {
  pageBytes: 0,
  flags: 4,
  depth: 6,
  branches: 8,
  leaves: 8 + WORD,
  overflows: 8 + 2 * WORD,
  entries: 8 + 3 * WORD,
  root: 8 + 4 * WORD,
  bytes: 8 + 5 * WORD,
};

const FREE_AT = HEADER.bytes + 8 + 2 * WORD;
/** The file's first two pages. A commit writes the one with its own number's parity. */
export const META = {
  magic: HEADER.bytes,
  format: HEADER.bytes + 4,
  mapBytes: FREE_AT - WORD,
  free: FREE_AT,
  main: FREE_AT + TABLE.bytes,
  lastPage: FREE_AT + 2 * TABLE.bytes,
  transaction: FREE_AT + 2 * TABLE.bytes + WORD,
  bytes: FREE_AT + 2 * TABLE.bytes + 2 * WORD,
};

/** Where the lock file says which transaction was the last to commit. */
export const COMMITTED_AT = 8;
