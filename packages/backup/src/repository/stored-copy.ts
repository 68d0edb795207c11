import {
  damaged,
  dataSetOf,
  fromByteString,
  SIZES,
  type State,
  type StorageWrite,
} from "@stillopen/core";
import {
  damagedObject,
  mergeStreams,
  type Run,
  type RunPart,
  rawBytesOf,
  streamRunInBlocks,
  type Vault,
} from "@stillopen/objects";
import { contentsSchema, controlSchema, type Manifest, nameOf, type Read } from "./manifest.js";
import type { Timeline } from "./timeline.js";

const CHUNK = { bytes: 4 * 2 ** 20, records: 16_384 };
/** These records die young. With whole chunks, the collector takes a third of a restore's CPU. */
const SMALL_CHUNK_BYTES = 400 * 1024;
const BASE_PARTS_AHEAD = 4;

/** A backup and those that it lies over, newest first. The last is a full one. */
export function chainOf(timeline: Timeline, backup: Manifest): Manifest[] {
  const chain = [backup];
  for (let { parent } = backup; parent; parent = chain.at(-1)?.parent) {
    const found = timeline.backups.find(({ id }) => id === parent);
    if (!found || chain.includes(found))
      throw damaged(`Backup ${backup.id} lies over backup ${parent}, which is gone.`);
    chain.push(found);
  }
  return chain;
}

/** A backup's copy, with those of its chain beneath it. */
export class StoredCopy {
  /** At the Recovery Time. */
  readonly state: State;
  readonly reads: readonly Read[];
  readonly late: readonly number[];
  /** Newest first. */
  readonly runs: readonly Run[];
  readonly #vault: Vault;
  readonly #backup: Manifest;

  private constructor(
    vault: Vault,
    backup: Manifest,
    state: State,
    links: { runs: Run[]; reads: Read[]; late: number[] }[],
  ) {
    this.#vault = vault;
    this.#backup = backup;
    this.state = state;
    this.reads = links[0]?.reads ?? [];
    this.late = links[0]?.late ?? [];
    this.runs = links.flatMap(({ runs }) => runs);
  }

  static async open(vault: Vault, chain: readonly Manifest[]): Promise<StoredCopy> {
    const backup = chain[0] as Manifest;
    const { state } = await vault.requireJson(nameOf.control(backup.id), controlSchema);
    const links = await Promise.all(
      chain.map(({ id }) => vault.requireJson(nameOf.contents(id), contentsSchema)),
    );
    return new StoredCopy(vault, backup, state, links);
  }

  /** Throws unless listings show every part, at its size. It reads none of them. */
  async checkPresent(): Promise<void> {
    const parts = this.runs.flat();
    const folders = new Set(parts.map(({ name }) => name.slice(0, name.lastIndexOf("/") + 1)));
    const listed = await Promise.all([...folders].map((each) => this.#vault.objects.list(each)));
    const sizes = new Map(listed.flat().map(({ name, size }) => [name, size]));
    const lost = parts.find(({ name, size }) => sizes.get(name) !== size);
    if (lost) throw damagedObject(this.#vault.named(lost.name), "is missing or cut short");
  }

  /** The ids of the data sets that it has records for, of those with these names. */
  idsOf(names?: readonly string[]): Set<number> {
    const late = this.#backup.dataSets.filter(({ id }) => this.late.includes(id));
    return new Set(
      [...this.state.dataSets, ...late].flatMap(({ id, name }) =>
        names?.includes(name) === false ? [] : [id],
      ),
    );
  }

  /** Only the parts that can hold these data sets. */
  runsOf(ids: ReadonlySet<number>): Run[] {
    const idOf = (key: string): number => dataSetOf(fromByteString(key));
    const wanted = ({ first, last }: RunPart): boolean =>
      [...ids].some((id) => idOf(first) <= id && id <= idOf(last));
    return this.runs.map((run) => run.filter(wanted)).filter((run) => run.length > 0);
  }

  /** The records of these data sets in order of address, with the whole chain merged in one pass. */
  async *records(
    ids: ReadonlySet<number>,
    onPart?: (part: RunPart) => Promise<void>,
    fewAtATime = false,
  ): AsyncGenerator<StorageWrite[]> {
    const most = fewAtATime
      ? { bytes: SMALL_CHUNK_BYTES, records: SIZES.restoreChunkRecords }
      : CHUNK;
    const runs = this.runsOf(ids);
    const longest = Math.max(...runs.map((run) => run.length));
    const streams = runs.map((run) =>
      streamRunInBlocks(this.#vault, run, run.length === longest ? BASE_PARTS_AHEAD : 1, onPart),
    );
    let [chunk, bytes]: [StorageWrite[], number] = [[], 0];
    for await (const entries of mergeStreams(streams)) {
      for (const entry of entries)
        if (entry.value && ids.has(dataSetOf(entry.key))) chunk.push(entry);
      bytes += rawBytesOf(entries);
      if (bytes < most.bytes && chunk.length < most.records) continue;
      if (chunk.length > 0) yield chunk;
      [chunk, bytes] = [[], 0];
    }
    if (chunk.length > 0) yield chunk;
  }
}
