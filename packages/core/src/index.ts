// What the docs name, for whoever writes a driver, a source or a participant.
export type * from "./contracts/coordinator.js";
export type * from "./contracts/data-set-storage.js";
export * from "./contracts/drill.js";
export * from "./contracts/driver.js";
export type * from "./contracts/held-copy.js";
export type * from "./contracts/log-sink.js";
export type * from "./contracts/notes.js";
export type * from "./contracts/object-store.js";
export type * from "./contracts/participant.js";
export * from "./contracts/reader.js";
export type * from "./contracts/refresher.js";
export type * from "./contracts/restore-target.js";
export type * from "./contracts/source.js";
export type * from "./contracts/source-pattern.js";
export {
  type Ancestry,
  addressOf,
  type Batch,
  blockOf,
  type Change,
  type Commit,
  commitTime,
  type DataSetState,
  type DataSetTally,
  damaged,
  dataSetOf,
  type ErrorCode,
  type ErrorDetails,
  encodeFrame,
  endOf,
  entriesIn,
  type Fork,
  ForwardRecovery,
  gatherAnswers,
  type Image,
  isStillOpenError,
  type KeptLog,
  type KeyRange,
  Ledger,
  type LoadEvent,
  LogCursor,
  LogMerge,
  type LongCallOptions,
  type Match,
  NO_ANCESTRY,
  neededAfter,
  type Point,
  type Progress,
  rangeHolds,
  type State,
  StillOpenError,
  successorOf,
  type Tally,
  type TieUp,
  Tokens,
  tallyChange,
  termOf,
  throwIfAborted,
} from "./internal.js";
