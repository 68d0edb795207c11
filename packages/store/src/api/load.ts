import {
  byteString,
  type CommitEvent,
  type LongCallOptions,
  StillOpenError,
  type StorageWrite,
  type Tally,
  tallyChange,
  throwIfAborted,
} from "@stillopen/core/internal";
import { encodeKey, hasBytes, type Key } from "../encoding/keys.js";
import { encodeValue } from "../encoding/values.js";
import { checkDataSetCount } from "../limits.js";
import { encodeNote } from "../location/storage-note.js";
import type { Engine } from "../updater/engine.js";
import { Presence } from "../updater/presence.js";
import type { Committed } from "../updater/proposal.js";
import { itemsUntilAborted } from "./abortable.js";
import { originOf } from "./resolve.js";
import type { Entry } from "./scan.js";

const CHUNK_BYTES = 8 * 2 ** 20;
const RECORD_OVERHEAD_BYTES = 128;

export type Records = Iterable<Entry> | AsyncIterable<Entry>;

/** Fills a new, invisible id straight in storage, then swaps it in with one commit. */
export async function loadUnlogged(
  engine: Engine,
  name: string,
  records: Records,
  { signal, onProgress }: LongCallOptions,
): Promise<Committed & { count: number }> {
  if (!(Symbol.iterator in Object(records) || Symbol.asyncIterator in Object(records))) {
    const message = "loadUnlogged() takes an iterable, or an async iterable, of { key, value }.";
    throw new StillOpenError("INVALID_ARGUMENT", message);
  }
  const presence = await Presence.enter(
    engine.parts.coordinator,
    "loader",
    `${engine.name}:${performance.now()}`,
  );
  let id: number | undefined;
  try {
    await engine.waitOutHold(signal);
    // Across hosts, taking over a dead loader's slot is what shows at once that it is gone.
    await dropAbandonedLoads(engine);
    const reserve = (dataSet: number): CommitEvent[] => [
      { type: "reserve", dataSet, loader: presence.name },
    ];
    id = (await engine.change((_, position) => reserve(position))).point.position;
    await engine.writeBack.through(id, signal);
    const filler = new Filler(engine, id, signal);
    const entries =
      signal && Symbol.asyncIterator in records ? itemsUntilAborted(records, signal) : records;
    for await (const entry of entries) {
      throwIfAborted(signal);
      if (!filler.add(entry)) continue;
      await filler.flush();
      await onProgress?.({ step: "load", done: filler.tally.count, unit: "records" });
    }
    await filler.flush();

    await engine.waitOutHold(signal);
    const dataSet = id;
    const { point } = await engine.change((catalog, position) => {
      throwIfAborted(signal);
      if (!catalog.loading.some((each) => each.id === dataSet)) throw givenUp();
      const old = catalog.named(name);
      if (!old) checkDataSetCount(catalog.size + 1);
      const origin = old ? originOf(old) : position;
      const load = {
        type: "load",
        dataSet,
        name,
        origin,
        ...filler.tally,
        revision: filler.revision,
      } as const;
      return old ? [{ type: "drop", dataSet: old.id, name }, load] : [load];
    });
    id = undefined;
    return { position: point.position, time: point.time, count: filler.tally.count };
  } finally {
    await presence.leave().catch(() => {});
    // If this fails too, whoever next opens the store does it.
    if (id !== undefined) await dropAbandonedLoads(engine).catch(() => {});
  }
}

/** Frees the ids of loaders that are gone. One that is only slow finds out, and fails. */
export async function dropAbandonedLoads(engine: Engine): Promise<void> {
  const { loading = [] } = await engine.state();
  if (loading.length === 0) return;
  const present = new Set((await engine.whoMayBePresent()).map(({ name }) => name));
  const abandoned = loading.filter(({ loader }) => !present.has(loader));
  await engine.change((catalog) =>
    catalog.loading.flatMap(({ id }) =>
      abandoned.some((each) => each.id === id) ? [{ type: "drop", dataSet: id }] : [],
    ),
  );
}

function givenUp(): StillOpenError {
  return new StillOpenError(
    "LOCK_LOST",
    "The load was held up for so long that it was taken for dead.",
    {
      hint: "The data set is as it was. Load it again.",
    },
  );
}

/** Writes records under a reserved id, in sorted chunks. The last of several with one key counts. */
class Filler {
  readonly tally: Tally = { count: 0, digest: 0 };
  /** Storage's, once it had all that was flushed. */
  revision = 0;
  readonly #engine: Engine;
  readonly #id: number;
  readonly #signal: AbortSignal | undefined;
  #chunk = new Map<string, StorageWrite>();
  #bytes = 0;
  #highest = "";

  constructor(engine: Engine, id: number, signal: AbortSignal | undefined) {
    this.#engine = engine;
    this.#id = id;
    this.#signal = signal;
  }

  /** True when it is time to flush. */
  add(entry: Entry<Key>): boolean {
    const write = { key: encodeKey(this.#id, entry?.key), value: encodeValue(entry.value) };
    this.#chunk.set(byteString(write.key), write);
    this.#bytes += RECORD_OVERHEAD_BYTES + write.key.length + write.value.length;
    return this.#bytes >= CHUNK_BYTES;
  }

  async flush(): Promise<void> {
    const names = [...this.#chunk.keys()].sort();
    const writes = names.map((name) => this.#chunk.get(name) as StorageWrite);
    if (writes.some(({ key }) => hasBytes(key))) await this.#engine.format.raise();
    // Sorted input can replace nothing, and is spared the reads.
    const suspects = writes.slice(0, names.findLastIndex((name) => name <= this.#highest) + 1);
    let replaced: (Uint8Array | undefined)[] | undefined;
    do replaced = await this.#tryWrite(writes, suspects);
    while (!replaced);
    for (const [index, { key, value }] of writes.entries())
      tallyChange(this.tally, key, replaced[index], value);
    const last = names.at(-1) ?? "";
    if (last > this.#highest) this.#highest = last;
    this.#chunk = new Map();
    this.#bytes = 0;
  }

  /** The values that the suspects had, or undefined if a write-back came first. */
  async #tryWrite(
    writes: StorageWrite[],
    suspects: StorageWrite[],
  ): Promise<(Uint8Array | undefined)[] | undefined> {
    const engine = this.#engine;
    throwIfAborted(this.#signal);
    engine.check();
    const snapshot = await engine.storage.snapshot();
    const { revision, watermark } = snapshot;
    const note = engine.noteOf(snapshot);
    const replaced = await Promise.all(suspects.map(({ key }) => snapshot.get(key))).finally(() =>
      snapshot.release(),
    );
    if (!note.state.loading?.some(({ id }) => id === this.#id)) throw givenUp();
    if (note.hold) await engine.waitOutHold(this.#signal);
    const batch = {
      revision,
      watermark,
      note: encodeNote({ ...note, hold: undefined }),
      clear: [],
      writes,
    };
    this.revision = revision + 1;
    return (await engine.storage.apply(batch)) ? replaced : undefined;
  }
}
