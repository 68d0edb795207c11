import {
  asBuffer,
  type DataSetStorage,
  isStillOpenError,
  padded,
  StillOpenError,
  type StorageBatch,
  type StorageSnapshot,
} from "@stillopen/core/internal";
import { randomId } from "../random-id.js";
import { BlockCache } from "../runs/block-cache.js";
import { lookUp, scanRuns } from "../runs/run-lookup.js";
import type { Vault } from "../sealed/vault.js";
import { Levels } from "./levels.js";
import { deleteOldRuns, GRACE_MS, pinWhileReading } from "./old-runs.js";
import { EMPTY_MAP, MAPS, RUNS, type RunMap, readLatestMap } from "./run-map.js";

const RECENT_MAPS = 256;

/** DataSetStorage as sorted runs, and numbered maps of them. */
export class ObjectStorage implements DataSetStorage {
  readonly #vault: Vault;
  readonly #cache: BlockCache;
  readonly #graceMs: number;
  readonly #unpins = new Set<() => void>();
  #map = EMPTY_MAP;
  #note: Uint8Array = Buffer.alloc(0);
  #listedAt = Number.NEGATIVE_INFINITY;
  #cleanedAt = Number.NEGATIVE_INFINITY;

  /** `graceMs` is how long replaced runs stay for readers that have not pinned them. */
  constructor(vault: Vault, graceMs: number = GRACE_MS) {
    this.#vault = vault;
    this.#cache = new BlockCache(vault);
    this.#graceMs = graceMs;
  }

  async snapshot(options: { cached?: boolean } = {}): Promise<StorageSnapshot> {
    if (!options.cached || performance.now() - this.#listedAt > this.#graceMs / 4)
      await this.#refresh();
    const { revision, watermark, runs } = this.#map;
    const unpin = pinWhileReading(this.#vault, revision, this.#graceMs);
    this.#unpins.add(unpin);
    const explain = (error: unknown): Promise<never> => this.#explain(error, revision);
    return {
      revision,
      watermark,
      note: this.#note,
      get: (key) => lookUp(this.#cache, runs, key).catch(explain),
      scan: (request) => scanRuns(this.#cache, runs, request).catch(explain),
      release: () => void (this.#unpins.delete(unpin) && unpin()),
    };
  }

  async apply(batch: StorageBatch): Promise<boolean> {
    const base = await this.#refresh();
    if (base.revision !== batch.revision) return false;
    const revision = base.revision + 1;
    const tag = randomId();
    let parts = 0;
    const levels = new Levels(
      this.#vault,
      base.runs,
      () => `${RUNS}${padded(revision)}-${tag}-${parts++}`,
    );
    try {
      for (const range of batch.clear) await levels.clear(range);
      await levels.write(batch.writes);
    } catch (error) {
      // Others may have moved on so far that they deleted what we read, or what we wrote.
      if ((await this.#refresh()).revision > base.revision) return false;
      throw error;
    }
    const map: RunMap = {
      revision,
      watermark: batch.watermark,
      note: asBuffer(batch.note).toString("base64"),
      runs: levels.runs,
      recent: [{ tag, time: Date.now() }, ...base.recent].slice(0, RECENT_MAPS),
    };
    await this.#vault.createJson(MAPS + padded(revision), map);

    // The create proves nothing: the number may have been used and deleted. The latest map knows.
    const latest = await this.#refresh();
    const winner = latest.recent[latest.revision - revision];
    if (!winner) {
      throw new StillOpenError("COMMIT_UNKNOWN", "A write-back may or may not have taken effect.", {
        hint: "The log still has what it held. Try again.",
      });
    }
    if (winner.tag === tag) await this.#clean(latest);
    return winner.tag === tag;
  }

  async close(): Promise<void> {
    for (const unpin of this.#unpins) unpin();
    this.#unpins.clear();
  }

  async #refresh(): Promise<RunMap> {
    const startedAt = performance.now();
    const map = await readLatestMap(this.#vault, this.#map);
    if (map.revision > this.#map.revision) {
      this.#map = map;
      this.#note = Buffer.from(map.note, "base64");
    }
    this.#listedAt = startedAt;
    return this.#map;
  }

  /** A missing run is damage only if the latest map has it. */
  async #explain(error: unknown, revision: number): Promise<never> {
    if (!isStillOpenError(error, "DAMAGED")) throw error;
    const latest = await this.#refresh();
    if (latest.runs.flat().some(({ name }) => name === error.details.object)) throw error;
    if (latest.revision === revision) throw error;
    throw new StillOpenError("RETIRED", "This read took so long that its data has been replaced.", {
      hint: "Start it again. A long read keeps its data only if it may write to the store's location.",
    });
  }

  async #clean(latest: RunMap): Promise<void> {
    if (performance.now() - this.#cleanedAt < this.#graceMs / 2) return;
    this.#cleanedAt = performance.now();
    // The batch is applied whatever happens here, and the next clean-up finds the same objects.
    await deleteOldRuns(this.#vault, latest, this.#graceMs).catch(() => {});
  }
}
