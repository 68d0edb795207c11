import {
  type BatchDraft,
  type CopyPage,
  type DataSetStorage,
  StillOpenError,
  type StorageSnapshot,
  type StorageWrite,
} from "@stillopen/core";
import type { CallExtras, CallRule, NativeCalls } from "./native-calls.js";

const READ = { verb: "Reading records", repeat: "always" } as const;
const SNAPSHOT: CallRule<StorageSnapshot> = { ...READ, discard: (late) => late.release() };
const COPY: CallRule<CopyPage> = { ...READ, discard: (late) => late.release?.() };
/** A batch names the revision that it builds on, so it cannot be applied twice. */
const APPLY = { verb: "Writing records", repeat: "after-failure" } as const;
const DRAFT = { verb: "Writing records", repeat: "never" } as const;
const CLOSE = { verb: "Closing the records", repeat: "never" } as const;

/** Native storage under retries and deadlines. With `patient`, a batch may take as long as it needs. */
export function nativeStorage(
  storage: DataSetStorage,
  calls: NativeCalls,
  patient: boolean,
): DataSetStorage {
  const roomFor = (bytes: number): CallExtras =>
    patient ? { waitMs: Number.POSITIVE_INFINITY } : { bytes };
  const sizeOf = (writes: readonly StorageWrite[]): number =>
    patient
      ? 0
      : writes.reduce((sum, { key, value }) => sum + key.length + (value?.length ?? 0), 0);

  function watchedDraft(draft: BatchDraft): BatchDraft {
    let bytes = 0;
    return {
      add(writes) {
        bytes += sizeOf(writes);
        return calls.run(DRAFT, () => draft.add(writes), roomFor(bytes));
      },
      apply: (batch) => calls.run(DRAFT, () => draft.apply(batch), roomFor(bytes)),
    };
  }

  const [scanForCopy, draft] = [storage.scanForCopy?.bind(storage), storage.draft?.bind(storage)];
  return {
    snapshot: (options) =>
      calls
        .run(SNAPSHOT, () => storage.snapshot(options))
        .then((snapshot) => watchedSnapshot(snapshot, calls)),
    async apply(batch) {
      let tries = 0;
      const apply = (): Promise<boolean> => {
        tries++;
        return storage.apply(batch);
      };
      const applied = await calls.run(APPLY, apply, roomFor(sizeOf(batch.writes)));
      if (applied || tries === 1) return applied;
      // The batch that came first may be this one, from the try that failed.
      throw new StillOpenError("COMMIT_UNKNOWN", "A write-back may or may not have taken effect.", {
        hint: "The log still has what it held. Try again.",
      });
    },
    ...(scanForCopy && { scanForCopy: (request) => calls.run(COPY, () => scanForCopy(request)) }),
    ...(draft && { draft: () => watchedDraft(draft()) }),
    close: () => calls.run(CLOSE, () => storage.close(), roomFor(0)),
  };
}

function watchedSnapshot(snapshot: StorageSnapshot, calls: NativeCalls): StorageSnapshot {
  const { revision, watermark, note } = snapshot;
  const watched: StorageSnapshot = {
    revision,
    watermark,
    note,
    get: (key) => calls.run(READ, () => snapshot.get(key)),
    scan: (request) => calls.run(READ, () => snapshot.scan(request)),
    release: () => snapshot.release(),
  };
  if (snapshot.getNow) {
    watched.getNow = (key) => {
      try {
        return snapshot.getNow?.(key);
      } catch (error) {
        throw calls.explain(READ.verb, error);
      }
    };
  }
  return watched;
}
