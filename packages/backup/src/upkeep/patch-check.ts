import {
  applyRuns,
  byteString,
  type Change,
  changesIn,
  damaged,
  fromByteString,
  isPatch,
  SIZES,
  termOf,
} from "@stillopen/core/internal";
import { BlockCache, lookUp, readAhead, ScratchTarget } from "@stillopen/objects/internal";
import { readArchive } from "../repository/archive-reader.js";
import type { Manifest } from "../repository/manifest.js";
import type { Access } from "../repository/repository.js";
import { chainOf, StoredCopy } from "../repository/stored-copy.js";
import type { Timeline } from "../repository/timeline.js";

/** Neighbours share a download, so this is a few blocks at a time. */
const RECORDS_AHEAD = 256;
const RECORD_OVERHEAD_BYTES = 200;

/**
 * Applies a timeline's patches to real records, and checks that each gives the term that it claims. It
 * keeps only the records that some patch changes, so it needs far less room than a drill.
 */
export class PatchCheck {
  readonly #access: Access;
  readonly #timeline: Timeline;
  /** As byte strings. */
  readonly #keys = new Set<string>();

  constructor(access: Access, timeline: Timeline) {
    this.#access = access;
    this.#timeline = timeline;
  }

  /** Takes every change of the log, before `stretches` is asked for. */
  note(changes: readonly Change[]): void {
    for (const { key, after } of changes) if (isPatch(after)) this.#keys.add(byteString(key));
  }

  /** The first backup of each restorable range, and where that range ends. */
  get stretches(): { backup: Manifest; through: number }[] {
    if (this.#keys.size === 0) return [];
    const backups = this.#timeline.backupsOf();
    return this.#timeline.presentRanges().flatMap(({ from, to }) => {
      const backup = backups.find(({ end }) => end.position === from.position);
      const hasLog = backup && backup.recoveryTime.position < to.position;
      return hasLog ? [{ backup, through: to.position }] : [];
    });
  }

  async check(backup: Manifest, through: number): Promise<void> {
    const [access, timeline] = [this.#access, this.#timeline];
    const copy = await StoredCopy.open(access.vault, chainOf(timeline, backup));
    const records = new Records();
    try {
      const cache = new BlockCache(access.vault);
      const fetch = async (name: string) => ({
        name,
        value: await lookUp(cache, copy.runs, fromByteString(name)),
      });
      for await (const { name, value } of readAhead([...this.#keys].sort(), RECORDS_AHEAD, fetch)) {
        records.set(name, value);
        await records.makeRoom();
      }
      let [window, bytes]: [Logged[], number] = [[], 0];
      for await (const { commits } of readArchive(access, timeline, copy.state.point, through)) {
        for await (const parts of changesIn(commits)) {
          for (const { position, changes } of parts) {
            for (const { key, after } of position > copy.state.point.position ? changes : []) {
              const name = byteString(key);
              if (!this.#keys.has(name)) continue;
              // Copies, which let go of the rest of the log.
              const kept = isPatch(after)
                ? { ...after, runs: Buffer.from(after.runs), note: undefined }
                : after && Buffer.from(after);
              window.push({ name, position, after: kept });
              bytes += RECORD_OVERHEAD_BYTES + ((isPatch(kept) ? kept.runs : kept)?.length ?? 0);
            }
          }
          if (bytes < SIZES.scratchMemoryBytes) continue;
          await apply(window, backup.end.position, records);
          [window, bytes] = [[], 0];
        }
      }
      await apply(window, backup.end.position, records);
    } finally {
      await records.close();
    }
  }
}

/** One change, with its key as a byte string. */
interface Logged {
  readonly name: string;
  readonly position: number;
  readonly after: Change["after"];
}

/**
 * Takes a stretch of the log record by record, which reads scratch space in order. Up to the `copyEnd`, a
 * record of a fuzzy copy may be ahead of a commit.
 */
async function apply(window: Logged[], copyEnd: number, records: Records): Promise<void> {
  let firstWrong = Number.POSITIVE_INFINITY;
  // The sort is stable, so each record's changes stay in order.
  for (const { name, position, after } of window.sort(
    (a, b) => Number(a.name > b.name) - Number(a.name < b.name),
  )) {
    if (isPatch(after)) {
      const record = await records.get(name);
      const applies = record?.length === after.length && applyRuns(record, after.runs);
      if (applies ? termOf(fromByteString(name), record) !== after.term : position > copyEnd)
        firstWrong = Math.min(firstWrong, position);
    } else {
      records.set(name, after);
    }
    if (records.isFull) await records.makeRoom();
  }
  if (Number.isFinite(firstWrong))
    throw damaged(`A patch of commit ${firstWrong} does not give the record that was committed.`);
}

/** Those last used are in memory, where they can be changed in place, and the rest in scratch space. */
class Records {
  readonly #recent = new Map<string, Buffer | undefined>();
  readonly #scratch = new ScratchTarget();
  #bytes = 0;

  get isFull(): boolean {
    return this.#bytes >= SIZES.scratchMemoryBytes;
  }

  async get(name: string): Promise<Buffer | undefined> {
    if (!this.#recent.has(name))
      this.set(name, (await this.#scratch.read([fromByteString(name)]))[0]);
    return this.#recent.get(name);
  }

  set(name: string, value: Uint8Array | undefined): void {
    const replaced = this.#recent.has(name)
      ? (this.#recent.get(name)?.length ?? 0)
      : -RECORD_OVERHEAD_BYTES;
    this.#bytes += (value?.length ?? 0) - replaced;
    this.#recent.set(name, value && Buffer.from(value));
  }

  async makeRoom(): Promise<void> {
    if (!this.isFull) return;
    const writes = [...this.#recent].map(([name, value]) => ({ key: fromByteString(name), value }));
    this.#recent.clear();
    this.#bytes = 0;
    await this.#scratch.write(writes);
  }

  close(): Promise<void> {
    return this.#scratch.close();
  }
}
