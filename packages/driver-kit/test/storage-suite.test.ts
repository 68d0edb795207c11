import { setTimeout } from "node:timers/promises";
import type {
  DataSetStorage,
  Page,
  ScanRequest,
  StorageBatch,
  StorageSnapshot,
} from "@stillopen/core";
import {
  blockOf,
  byteString,
  entriesIn,
  StillOpenError,
  successorOf,
} from "@stillopen/core/internal";
import { dataSetStorageSuite, memoryStorage } from "@stillopen/driver-kit";
import { type Change, cached, prove } from "./prove.js";

type StorageChange = Change<DataSetStorage>;
const ALL = { start: Uint8Array.of(0), end: Uint8Array.of(255, 255, 255) };

const batches =
  (edit: (batch: StorageBatch) => Partial<StorageBatch>): StorageChange =>
  (good) => ({
    apply: (batch) => good.apply({ ...batch, ...edit(batch) }),
  });

const snapshots =
  (
    edit: (snapshot: StorageSnapshot, good: DataSetStorage) => Partial<StorageSnapshot>,
  ): StorageChange =>
  (good) => ({
    async snapshot(options) {
      const snapshot = await good.snapshot(options);
      return { ...snapshot, ...edit(snapshot, good) };
    },
  });

const requests = (edit: (request: ScanRequest) => Partial<ScanRequest>) =>
  snapshots(({ scan }) => ({ scan: (request) => scan({ ...request, ...edit(request) }) }));

const pages = (edit: (page: Page, request: ScanRequest) => Partial<Page>) =>
  snapshots(({ scan }) => ({
    scan: (request) => scan(request).then((page) => ({ ...page, ...edit(page, request) })),
  }));

async function force(good: DataSetStorage, batch: Omit<StorageBatch, "revision">) {
  return good.apply({ ...batch, revision: (await good.snapshot()).revision });
}

const copying =
  (cached: boolean, spoil = false): StorageChange =>
  (good) => {
    let last: Buffer | undefined;
    return {
      async readBlock(request) {
        const { scan, watermark } = await good.snapshot({ cached });
        if (spoil) last?.fill(0);
        const { records, more } = await scan(request);
        last = blockOf(records);
        return { bytes: last, more, watermark };
      },
    };
  };

const applyingBlocks =
  (edit: (batch: StorageBatch, block: Uint8Array) => StorageBatch | undefined): StorageChange =>
  (good) => ({
    async applyBlock({ block, ...rest }) {
      const batch = edit({ ...rest, writes: entriesIn(Buffer.from(block)) }, block);
      return !batch || good.apply(batch);
    },
  });

/** Adds `getNow`. One that is `live` reads what was last applied. */
const immediate =
  (live: boolean): StorageChange =>
  (good, shared) => ({
    async apply(batch) {
      const applied = await good.apply(batch);
      if (applied) for (const { key, value } of batch.writes) shared.set(byteString(key), value);
      return applied;
    },
    async snapshot(options) {
      const values = live ? shared : new Map(shared);
      const getNow = (key: Uint8Array) => values.get(byteString(key)) as Uint8Array | undefined;
      return { ...(await good.snapshot(options)), getNow };
    },
  });

prove<DataSetStorage>(
  dataSetStorageSuite,
  memoryStorage,
  [
    [
      "starts at watermark 1",
      "new storage",
      snapshots(({ watermark }) => ({ watermark: watermark || 1 })),
    ],
    [
      "always answers from its cache",
      "shows at once",
      (good) => ({ snapshot: () => good.snapshot({ cached: true }) }),
    ],
    [
      "keeps 32 bits of the watermark",
      "shows at once",
      batches(({ watermark }) => ({ watermark: watermark >>> 0 })),
    ],
    [
      "keeps the note as text",
      "shows at once",
      batches(({ note }) => ({ note: Buffer.from(note.toString()) })),
    ],
    [
      "forgets all on close",
      "outlives",
      (good) => ({
        close: async () =>
          void (await force(good, { ...(await good.snapshot()), clear: [ALL], writes: [] })),
      }),
    ],
    [
      "skips an empty batch",
      "no write",
      (good) => ({ apply: async (batch) => !batch.writes.length || good.apply(batch) }),
    ],
    [
      "takes an empty value for a delete",
      "an empty value",
      batches(({ writes }) => ({
        writes: writes.map(({ key, value }) => ({ key, value: value?.length ? value : undefined })),
      })),
    ],
    [
      "clears a range's end too",
      "empties its ranges",
      batches(({ clear }) => ({
        clear: clear.map(({ start, end }) => ({ start, end: successorOf(end) })),
      })),
    ],
    [
      "clears after the writes",
      "empties its ranges",
      batches(({ clear, writes }) => ({ writes: clear.length ? [] : writes })),
    ],
    [
      "ignores the revision",
      "an old revision",
      (good) => ({ apply: (batch) => force(good, batch) }),
    ],
    [
      "checks the revision, then writes",
      "racing",
      (good) => ({
        async apply(batch) {
          if ((await good.snapshot()).revision !== batch.revision) return false;
          await good.apply(batch);
          return true;
        },
      }),
    ],
    [
      "shows half a batch",
      "being applied",
      (good, shared) => ({
        async apply(batch) {
          const applied = await good.apply(batch);
          shared.set("unwritten", batch.writes.at(-1)?.key);
          await setTimeout(5);
          shared.delete("unwritten");
          return applied;
        },
        async snapshot() {
          const snapshot = await good.snapshot();
          const end = shared.get("unwritten") as Uint8Array | undefined;
          return {
            ...snapshot,
            scan: (request) => snapshot.scan({ ...request, end: end ?? request.end }),
          };
        },
      }),
    ],
    [
      "loses deletes after ten batches",
      "add up",
      batches(({ revision, writes }) => ({
        writes: writes.filter(({ value }) => value || revision < 10),
      })),
    ],
    [
      "gets from later batches",
      "never shows later",
      snapshots((_, good) => ({ get: async (key) => (await good.snapshot()).get(key) })),
    ],
    [
      "scans later batches",
      "never shows later",
      snapshots((_, good) => ({ scan: async (request) => (await good.snapshot()).scan(request) })),
    ],
    [
      "never refreshes its cache",
      "a cached snapshot",
      (good) => {
        const first = cached(() => good.snapshot());
        return { snapshot: (options) => (options?.cached ? first() : good.snapshot()) };
      },
    ],
    [
      "reuses a page's memory",
      "may keep",
      snapshots(({ scan }) => {
        const given: Page[] = [];
        return {
          scan: async (request) => given[given.push(await scan(request)) - 1] as Page,
          release() {
            for (const { value } of given.flatMap(({ records }) => records)) value.fill(0);
          },
        };
      }),
    ],
    [
      "cuts long values",
      "a large value",
      snapshots(({ get }) => ({ get: async (key) => (await get(key))?.subarray(0, 65_535) })),
    ],
    [
      "cuts long keys",
      "sort bytewise",
      batches(({ writes }) => ({
        writes: writes.map(({ key, value }) => ({ key: key.subarray(0, 511), value })),
      })),
    ],
    [
      "sorts keys as words",
      "sort bytewise",
      pages(({ records }) => ({
        records: records.toSorted((left, right) => `${left.key}`.localeCompare(`${right.key}`)),
      })),
    ],
    [
      "includes the end in reverse",
      "both directions",
      requests(({ reverse, end }) => ({ end: reverse ? successorOf(end) : end })),
    ],
    ["ignores maxRecords", "maxRecords", requests(() => ({ maxRecords: Infinity }))],
    ["never says there is more", "maxRecords", pages(() => ({ more: false }))],
    ["ignores maxBytes", "maxBytes", requests(() => ({ maxBytes: Infinity }))],
    [
      "stops before maxBytes",
      "maxBytes",
      pages(({ records, more }) => ({ records: more ? records.slice(0, -1) : records })),
    ],
    [
      "does not count keys as bytes",
      "keys count",
      requests(({ maxBytes }) => ({ maxBytes: maxBytes + 200 })),
    ],
    ["has a getNow that waits", "getNow", snapshots(({ get }) => ({ getNow: get as never }))],
    ["has a getNow that shows later batches", "getNow", immediate(true)],
    ["has a scanNow that waits", "scanNow", snapshots(({ scan }) => ({ scanNow: scan as never }))],
    [
      "leaves out a block's ranges",
      "applyBlock",
      applyingBlocks((batch) => ({ ...batch, clear: [] })),
    ],
    [
      "applies only a block's first entry",
      "applyBlock",
      applyingBlocks((batch) => ({ ...batch, writes: batch.writes.slice(0, 1) })),
    ],
    [
      "applies a block at any revision",
      "applyBlock",
      (good) => ({
        applyBlock: ({ block, ...batch }) =>
          force(good, { ...batch, writes: entriesIn(Buffer.from(block)) }),
      }),
    ],
    [
      "drops a provisional block",
      "provisional",
      applyingBlocks((batch) => ("provisional" in batch ? undefined : batch)),
    ],
    [
      "skips an empty block",
      "can be empty",
      applyingBlocks((batch) => (batch.writes.length > 0 ? batch : undefined)),
    ],
    [
      "spoils the caller's block",
      "can be empty",
      applyingBlocks((batch, block) => block.fill(0) && batch),
    ],
    [
      "reads a block past its bounds",
      "a block has the bounds",
      (good, shared) => ({
        readBlock: (request) =>
          copying(false)(good, shared).readBlock({ ...request, maxBytes: 2 ** 20 }),
      }),
    ],
    ["copies from its cache", "readBlock", copying(true)],
    ["uses a block's memory again before it is released", "readBlock", copying(false, true)],
    [
      "says more with no record",
      "deleted records",
      pages(({ records, more }) => ({ more: more || !records.length })),
    ],
  ],
  {
    "says more after any full page": pages(({ records, more }, { maxRecords }) => ({
      more: more || records.length === maxRecords,
    })),
    "reads pages for copies": copying(false),
    "reads without waiting": immediate(false),
    "applies blocks": applyingBlocks((batch) => batch),
    "never uses a cache": (good) => ({ snapshot: () => good.snapshot() }),
    "retires a snapshot at the next batch": snapshots((snapshot, good) => ({
      async scan(request) {
        if ((await good.snapshot()).revision === snapshot.revision) return snapshot.scan(request);
        throw new StillOpenError("RETIRED", "The snapshot's data is gone.");
      },
    })),
  },
);
