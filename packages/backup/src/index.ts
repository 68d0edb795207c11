export {
  type BackupRequest,
  type ErrorCode,
  isStillOpenError,
  type Participant,
  type Progress,
  type Source,
  StillOpenError,
} from "@stillopen/core";
export { type BackupOptions, type BackupResult, backup } from "./backup/backup.js";
export { type DetachResult, detach } from "./detach.js";
export {
  type BackupInfo,
  type Listing,
  list,
  type Moment,
  type RestorableRange,
  type TimelineInfo,
} from "./list.js";
export {
  openRepository,
  type Repository,
  type RepositoryOptions,
} from "./repository/repository.js";
export {
  type Restored,
  type RestoreOptions,
  type RestorePlan,
  type RestoreResult,
  restore,
} from "./restore/restore.js";
export { type VerifyResult, verify } from "./verify.js";
