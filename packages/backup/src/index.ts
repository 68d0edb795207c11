export {
  type BackupRequest,
  type ErrorCode,
  isStillOpenError,
  type Participant,
  type Progress,
  type RowChange,
  type RowCounts,
  type SchemaChange,
  type Source,
  type SourcePattern,
  type SqlRow,
  type SqlStatement,
  type SqlValue,
  StillOpenError,
} from "@stillopen/core";
export type { Past, PastDataSet } from "@stillopen/store";
export { type BackupOptions, type BackupResult, backup } from "./backup/backup.js";
export { type DetachResult, detach } from "./detach.js";
export { type Duration, millisecondsOf } from "./duration.js";
export {
  type BackupInfo,
  type Listing,
  type ListOptions,
  list,
  type RestorableRange,
  type TimelineInfo,
} from "./list.js";
export type { BacklogOptions } from "./options/backup.js";
export type { GoalOptions, PointOptions } from "./options/restore.js";
export type { Policy } from "./options/upkeep.js";
export { type HistoryOptions, history, type RowKey, undo } from "./past/archived-commits.js";
export { type Diff, type DiffOptions, diff } from "./past/diff.js";
export { type Log, type LoggedCommit, type LogOptions, log } from "./past/log.js";
export { openPast, type PastOptions } from "./past/open-past.js";
export { type DatabaseView, openQuery, type QueryOptions, query } from "./past/query.js";
export type { DatabaseUndoOptions, DatabaseUndoResult } from "./past/rows.js";
export type { GuardEvent, GuardEvents } from "./protect/events.js";
export type { Fleet, FleetSource } from "./protect/fleet.js";
export type { Guard } from "./protect/guard.js";
export type { ProtectOptions } from "./protect/options.js";
export { protect } from "./protect/protect.js";
export type { Moment } from "./repository/chronology.js";
export {
  openRepository,
  type Repository,
  type RepositoryOptions,
} from "./repository/repository.js";
export { type AsOfWarningsOptions, asOfWarnings } from "./repository/silence.js";
export { type RecoverOptions, recover } from "./restore/recover.js";
export { restore } from "./restore/restore.js";
export type { SourceRestoreResult, StoredSource, Targets } from "./restore/restore-all.js";
export type { RestoreOptions } from "./restore/restore-into.js";
export type { Outcome, Refreshed, Restored, RestorePlan, RestoreResult } from "./restore/result.js";
export type { GivenSource, NamedSource } from "./sources/given.js";
export type { StandbyEvent } from "./standby/events.js";
export {
  type Freshness,
  type FreshnessOptions,
  freshness,
  type SourceFreshness,
} from "./status/freshness.js";
export type { RepositoryStatus } from "./status/repository-status.js";
export { type PatternStatus, type Status, type StatusOptions, status } from "./status/status.js";
export { type CompactOptions, type CompactResult, compact } from "./upkeep/compact.js";
export type { DrillResult } from "./upkeep/drill.js";
export { type FoldOptions, type FoldResult, fold } from "./upkeep/fold.js";
export { changePassphrase } from "./upkeep/passphrase.js";
export { type PruneOptions, type PruneResult, prune } from "./upkeep/prune.js";
export { type VerifyOptions, type VerifyResult, verify } from "./upkeep/verify.js";
