import type { StillOpenError } from "@stillopen/core";

/** What a standby tells `onEvent`. With `all`, `source` says which one an event is about. */
export type StandbyEvent = Happening & { readonly source?: string };

type Happening =
  /** The target can be read, and has caught up for the first time. With `all` it comes once, with no position. */
  | { readonly type: "ready"; readonly position?: number; readonly fromTimeline?: string }
  /** With `all`: the source has been deleted, and its copy has its last commit or has been removed. */
  | { readonly type: "deleted"; readonly isRemoved: boolean }
  /** Readers now see this commit. `time` is when it was made. */
  | {
      readonly type: "applied";
      readonly position: number;
      readonly time: number;
      readonly fromTimeline: string;
      readonly changedRecords: number;
    }
  | { readonly type: "warning"; readonly message: string }
  /** The target stays at a whole commit, and the standby tries again. */
  | { readonly type: "problem"; readonly error: StillOpenError }
  | { readonly type: "recovered" };
