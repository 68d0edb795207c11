import {
  byteString,
  type CountedBlock,
  damaged,
  dataSetOf,
  entriesIn,
  fromByteString,
  type KeyRange,
  type State,
  type StorageWrite,
} from "@stillopen/core/internal";
import {
  damagedObject,
  mergeStreams,
  type Run,
  type RunPart,
  readBlocks,
  streamRun,
  type Vault,
} from "@stillopen/objects/internal";
import { contentsSchema, controlSchema, type Manifest, nameOf, type Read } from "./manifest.js";
import type { Timeline } from "./timeline.js";

/** A backup and those that it lies over, newest first. The last is a full one. */
export function chainOf(timeline: Timeline, backup: Manifest): Manifest[] {
  const chain = [backup];
  for (let { parent } = backup; parent; parent = chain.at(-1)?.parent) {
    const found = timeline.backup(parent);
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
    // No two runs of one backup share a data set, so its first and largest can count as its oldest.
    this.runs = links.flatMap(({ runs }) => runs.toReversed());
  }

  static async open(vault: Vault, chain: readonly Manifest[]): Promise<StoredCopy> {
    const backup = chain[0] as Manifest;
    const { state } = await vault.requireJson(nameOf.control(backup.id), controlSchema);
    const links = await Promise.all(
      chain.map(({ id }) => vault.requireJson(nameOf.contents(id), contentsSchema)),
    );
    // A source that does not count its records has its tallies only once they are copied.
    const counted =
      backup.end.position === state.point.position ? backup.dataSets : (links[0]?.counted ?? []);
    const byId = new Map(counted.map((each) => [each.id, each]));
    const dataSets = state.dataSets.map((each) => byId.get(each.id) ?? each);
    return new StoredCopy(vault, backup, { ...state, dataSets }, links);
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

  /** Only the parts that can hold these data sets, and records in any of the `ranges`. */
  runsOf(ids: ReadonlySet<number>, ranges?: readonly KeyRange[]): Run[] {
    const idOf = (key: string): number => dataSetOf(fromByteString(key));
    const wanted = ({ first, last }: RunPart): boolean =>
      [...ids].some((id) => idOf(first) <= id && id <= idOf(last)) &&
      (ranges?.some(({ start, end }) => first < byteString(end) && byteString(start) <= last) ??
        true);
    return this.runs.map((run) => run.filter(wanted)).filter((run) => run.length > 0);
  }

  /**
   * The records of these data sets in order of address, with the whole chain merged in one pass. A block's
   * memory is used again once the next is asked for. `onPart` is told of each part that has been read.
   */
  async *blocks(
    ids: ReadonlySet<number>,
    onPart?: (part: RunPart) => void,
    ranges?: readonly KeyRange[],
  ): AsyncGenerator<CountedBlock> {
    // The oldest run is nearly always most of the bytes. The pool opens that, and lays the rest over it.
    const newer = this.runsOf(ids, ranges);
    const oldest = newer.pop();
    if (!oldest) return;
    const streams = newer.map((run) => streamRun(this.#vault, run, 1, onPart));
    const overlay = streams.length > 0 ? mergeStreams(streams) : undefined;
    for await (const block of readBlocks(this.#vault, oldest, { overlay, dataSets: ids })) {
      if (block.part) onPart?.(block.part);
      if (block.bytes.length > 0) yield block;
    }
  }

  /** As `blocks`, decoded. */
  async *records(ids: ReadonlySet<number>): AsyncGenerator<StorageWrite[]> {
    for await (const { bytes } of this.blocks(ids)) yield entriesIn(bytes);
  }
}
