import {
  type DataSetStorage,
  StillOpenError,
  type StorageSnapshot,
  type StorageWrite,
  type StoredBlock,
} from "@stillopen/core";
import type { CallExtras, CallRule, NativeCalls } from "./native-calls.js";

const READ = { verb: "Reading records", repeat: "always" } as const;
const SNAPSHOT: CallRule<StorageSnapshot> = { ...READ, discard: (late) => late.release() };
const COPY: CallRule<StoredBlock> = { ...READ, discard: (late) => late.release?.() };
/** A batch names the revision that it builds on, so it cannot be applied twice. */
const APPLY = { verb: "Writing records", repeat: "after-failure" } as const;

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

  async function applyOnce(apply: () => Promise<boolean>, bytes: number): Promise<boolean> {
    let tries = 0;
    const counted = (): Promise<boolean> => {
      tries++;
      return apply();
    };
    const applied = await calls.run(APPLY, counted, roomFor(bytes));
    if (applied || tries === 1) return applied;
    // The batch that came first may be this one, from the try that failed.
    throw new StillOpenError("COMMIT_UNKNOWN", "A write-back may or may not have taken effect.", {
      hint: "The log still has what it held. Try again.",
    });
  }

  const [readBlock, applyBlock] = [
    storage.readBlock?.bind(storage),
    storage.applyBlock?.bind(storage),
  ];
  return {
    snapshot: (options) =>
      calls
        .run(SNAPSHOT, () => storage.snapshot(options))
        .then((snapshot) => watchedSnapshot(snapshot, calls)),
    apply: (batch) => applyOnce(() => storage.apply(batch), sizeOf(batch.writes)),
    ...(readBlock && { readBlock: (request) => calls.run(COPY, () => readBlock(request)) }),
    ...(applyBlock && {
      applyBlock: (batch) => applyOnce(() => applyBlock(batch), batch.block.length),
    }),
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
  const explained =
    <Given, Found>(read: (given: Given) => Found) =>
    (given: Given): Found => {
      try {
        return read.call(snapshot, given);
      } catch (error) {
        throw calls.explain(READ.verb, error);
      }
    };
  if (snapshot.getNow) watched.getNow = explained(snapshot.getNow);
  if (snapshot.scanNow) watched.scanNow = explained(snapshot.scanNow);
  return watched;
}
