import {
  type Ancestry,
  type DataSetStorage,
  EVERY_ADDRESS,
  type KeyRange,
  NO_BYTES,
  type RestoreTarget,
  type State,
  StillOpenError,
  type StorageBatch,
  type StorageWrite,
  type TargetWriter,
  throwIfAborted,
} from "@stillopen/core";
import { isProbe, randomId, wait } from "@stillopen/objects";
import { identify, readClaim } from "../location/identity.js";
import { type LogParts, openLogParts, openStorage } from "../location/parts.js";
import type { Place, Places } from "../location/place.js";
import { encodeNote } from "../location/storage-note.js";

/** A store's locations as somewhere to restore to. */
export function targetAt(places: Places): RestoreTarget {
  const { data } = places;
  const notEmpty = (): StillOpenError =>
    new StillOpenError("NOT_EMPTY", `${locationsOf(places)} already holds data.`, {
      hint: "Restore to a new or empty location. Nothing was changed.",
    });

  async function inspect(): ReturnType<RestoreTarget["inspect"]> {
    const occupied = (await holdsAnything(data)) || (await holdsAnything(places.logs));
    const claim = await readClaim(data);
    if (!claim) return occupied ? "occupied" : "absent";
    if (claim.by === "open") return "present";
    const storage = await openStorage(data);
    try {
      return (await headOf(storage)).whole ? "present" : "absent";
    } finally {
      await storage.close();
    }
  }

  async function openWriter(signal?: AbortSignal): Promise<TargetWriter> {
    if ((await inspect()) !== "absent") throw notEmpty();
    const { timeline, by } = await identify(places, { create: "restore" });
    if (by !== "restore") throw notEmpty();
    const parts = await openLogParts(places.logs);
    let storage: DataSetStorage | undefined;
    try {
      // Restores take turns out of courtesy. Storage's revisions are what keeps them apart.
      while (!(await parts.coordinator.acquire("restore", randomId()))) {
        await wait(200, signal);
        throwIfAborted(signal);
      }
      storage = await openStorage(data);
      const { revision, whole } = await headOf(storage);
      if (whole) throw notEmpty();
      const writer = new StoreWriter(storage, parts, revision, timeline);
      await writer.write([], [EVERY_ADDRESS]);
      return writer;
    } catch (error) {
      await Promise.allSettled([storage?.close(), parts.close()]);
      throw error;
    }
  }

  return { location: data.location, inspect, openWriter };
}

function locationsOf({ data, logs }: Places): string {
  return data === logs ? data.location : `${data.location} or ${logs.location}`;
}

async function holdsAnything({ objects }: Place): Promise<boolean> {
  return (await objects.list("", 100)).some(({ name }) => !isProbe(name));
}

async function headOf(storage: DataSetStorage): Promise<{ revision: number; whole: boolean }> {
  const snapshot = await storage.snapshot();
  const head = { revision: snapshot.revision, whole: snapshot.note.length > 0 };
  snapshot.release();
  return head;
}

class StoreWriter implements TargetWriter {
  readonly #storage: DataSetStorage;
  readonly #parts: LogParts;
  readonly #timeline: string;
  #revision: number;

  constructor(storage: DataSetStorage, parts: LogParts, revision: number, timeline: string) {
    this.#storage = storage;
    this.#parts = parts;
    this.#revision = revision;
    this.#timeline = timeline;
  }

  write(writes: readonly StorageWrite[], clear: readonly KeyRange[]): Promise<void> {
    return this.#apply({ watermark: 0, note: NO_BYTES, clear, writes });
  }

  async read(keys: readonly Uint8Array[]): Promise<(Uint8Array | undefined)[]> {
    const snapshot = await this.#storage.snapshot({ cached: true });
    try {
      return await Promise.all(keys.map((key) => snapshot.get(key)));
    } finally {
      snapshot.release();
    }
  }

  async finish({ point, dataSets }: State, ancestry: Ancestry): Promise<string> {
    // The point may lie within a batch of the old timeline, so it gets a stamp of its own.
    const state = { point: { ...point, stamp: this.#timeline }, dataSets };
    const note = encodeNote({ state, ancestry });
    await this.#apply({ watermark: point.position, note, clear: [], writes: [] });
    return this.#timeline;
  }

  close(): Promise<void> {
    return this.#storage.close().finally(() => this.#parts.close());
  }

  async #apply(batch: Omit<StorageBatch, "revision">): Promise<void> {
    if (!(await this.#storage.apply({ ...batch, revision: this.#revision++ }))) {
      throw new StillOpenError("LOCKED", "Another restore has taken over this target.", {
        hint: "Let that one finish.",
      });
    }
  }
}
