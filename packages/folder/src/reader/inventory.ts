import { join } from "node:path";
import {
  type ByteReader,
  ByteWriter,
  byteString,
  type DataSetState,
  fromByteString,
  type Match,
  matchSchema,
  NO_BYTES,
  naturalSchema,
  type Point,
  pointSchema,
  positionSchema,
  type Tally,
  tallyChange,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { Journal, readJson } from "../journal.js";
import { type Path, parentOf, TOP } from "../paths.js";
import { dataSetsOf, type EntryValue, entryAddress, HASH_BYTES, tallySchema } from "../records.js";

/** Beyond this many, the oldest removals are forgotten. An increment over a backup before them compares it all. */
const REMOVALS_KEPT = 100_000;
const FEW_ITEMS = 1000;
const SUMMARY_BYTES = HASH_BYTES + 8;

/** What is known of a path, without its contents. */
export interface Item {
  /** Undefined once it has been removed. */
  readonly value: EntryValue | undefined;
  /** As long as the file has this one, it need not be read. Empty if it has yet to be seen to stand still. */
  readonly signature: string;
  /** The summaries of its blocks, packed. */
  readonly blocks: string;
  /** The most blocks that the path has had, all of which an earlier backup may have. */
  readonly mostBlocks: number;
  /** The last position that changed any of its records. */
  readonly changedAt: number;
}

export interface BlockSummary {
  readonly hash: string;
  readonly term: number;
  readonly changedAt: number;
}

export interface Standing {
  readonly point: Point;
  /** The last position that has no commit in the log, because a backup read it straight from the files. */
  readonly gapAt: number;
  /** False until that backup has read them all. No commit can follow meanwhile. */
  readonly isWhole: boolean;
  /** Every change after this position is known. */
  readonly knownAfter: number;
  /** The positions of other sources that the last commit goes with. */
  readonly match?: Match | undefined;
  readonly contents: Tally;
  readonly entries: Tally;
}

const standingSchema: v.GenericSchema<Standing> = v.object({
  point: pointSchema,
  gapAt: positionSchema,
  isWhole: v.boolean(),
  knownAfter: naturalSchema,
  match: v.optional(matchSchema),
  contents: tallySchema,
  entries: tallySchema,
});

interface Update {
  readonly standing: Standing;
  readonly items: readonly (readonly [Path, Item])[];
}

const EMPTY: Standing = {
  point: { position: 0, time: 0, stamp: "0".repeat(16) },
  gapAt: 0,
  isWhole: false,
  knownAfter: Number.MAX_SAFE_INTEGER,
  contents: { count: 0, digest: 0 },
  entries: { count: 0, digest: 0 },
};

/** A tree as it was last seen. Every process that reads the tree has it in memory, and shares it by a journal. */
export class Inventory {
  standing: Standing = structuredClone(EMPTY);
  /** What each path was before the changes that have not been saved. */
  readonly unsaved = new Map<Path, Item | undefined>();
  readonly #journal: Journal;
  readonly #items = new Map<Path, Item>();
  readonly #children = new Map<Path, Set<Path>>();
  #mustReplace = false;

  constructor(timelineFolder: string) {
    this.#journal = new Journal(join(timelineFolder, "inventory"));
  }

  get position(): number {
    return this.standing.point.position;
  }

  get dataSets(): DataSetState[] {
    return dataSetsOf(this.standing.contents, this.standing.entries);
  }

  get(path: Path): Item | undefined {
    return this.#items.get(path);
  }

  /** Removed ones too, as with `sortedPaths`. */
  childrenOf(folder: Path): Iterable<Path> {
    return this.#children.get(folder) ?? [];
  }

  hasChildren(folder: Path): boolean {
    return this.#children.has(folder);
  }

  sortedPaths(): Path[] {
    return [...this.#items.keys()].sort();
  }

  set(path: Path, item: Item | undefined): void {
    const old = this.#items.get(path);
    if (!this.unsaved.has(path)) this.unsaved.set(path, old);
    const { contents, entries } = this.standing;
    if (old?.value !== item?.value)
      tallyChange(entries, entryAddress(path), recordOf(old), recordOf(item));
    if (old?.blocks !== item?.blocks) {
      // A term has its address in it already.
      for (const { term } of summariesOf(old)) tallyChange(contents, NO_BYTES, term, undefined);
      for (const { term } of summariesOf(item)) tallyChange(contents, NO_BYTES, undefined, term);
    }
    if (old && item) this.#items.set(path, item);
    else this.#place(path, item);
  }

  /** Takes in what other processes have saved. Returns the paths that they changed, or undefined for any. */
  catchUp(): Path[] | undefined {
    const { isNew, updates } = this.#journal.read(decodeUpdate);
    if (isNew) this.#empty();
    const paths = updates.flatMap((update) => this.#apply(update));
    return isNew ? undefined : paths;
  }

  /** For one that is behind what is known of the folder's history, and so was lost or damaged. */
  startAnew(): void {
    this.#empty();
    this.#mustReplace = true;
  }

  /** The next `catchUp` reads it all again. */
  discardUnsaved(): void {
    this.#journal.close();
    this.#empty();
  }

  save(changes: Partial<Standing> = {}): void {
    this.standing = { ...this.standing, ...changes };
    // Otherwise the next save, however small, would be the one to write it all again.
    const isMostlyNew = this.unsaved.size > this.#items.size / 2 && this.unsaved.size > FEW_ITEMS;
    if (this.#mustReplace || isMostlyNew || this.#journal.isDueForReplacement) {
      this.#forgetOldRemovals();
      this.#journal.replace(this.#updateOf([...this.#items.keys()]));
    } else {
      this.#journal.append(
        this.#updateOf([...this.unsaved.keys()].filter((path) => this.#items.has(path))),
      );
    }
    this.#mustReplace = false;
    this.unsaved.clear();
  }

  #updateOf(paths: readonly Path[]): ByteWriter {
    const update = new ByteWriter();
    update.text(JSON.stringify(this.standing));
    update.varint(paths.length);
    for (const path of paths) {
      const {
        value = "",
        signature,
        blocks,
        mostBlocks,
        changedAt,
      } = this.#items.get(path) as Item;
      for (const text of [path, value, signature, blocks]) update.byteString(text);
      update.varint(mostBlocks);
      update.varint(changedAt);
    }
    return update;
  }

  #apply({ standing, items }: Update): Path[] {
    this.standing = standing;
    return items.map(([path, item]) => {
      this.#place(path, item);
      return path;
    });
  }

  #place(path: Path, item: Item | undefined): void {
    const parent = parentOf(path);
    if (!item) {
      this.#items.delete(path);
      this.#children.get(parent)?.delete(path);
      if (this.#children.get(parent)?.size === 0) this.#children.delete(parent);
      return;
    }
    this.#items.set(path, item);
    if (path !== TOP && !this.#children.get(parent)?.add(path))
      this.#children.set(parent, new Set([path]));
  }

  #forgetOldRemovals(): void {
    const removed = [...this.#items].filter(([, { value }]) => value === undefined);
    const through = removed.map(([, { changedAt }]) => changedAt).sort((a, b) => b - a)[
      REMOVALS_KEPT
    ];
    if (through === undefined) return;
    for (const [path, { changedAt }] of removed)
      if (changedAt <= through) this.#place(path, undefined);
    this.standing = { ...this.standing, knownAfter: Math.max(this.standing.knownAfter, through) };
  }

  #empty(): void {
    this.standing = structuredClone(EMPTY);
    for (const each of [this.#items, this.#children, this.unsaved]) each.clear();
  }
}

function decodeUpdate(update: ByteReader): Update {
  const standing = readJson(update, standingSchema);
  const items = update.list((): [Path, Item] => {
    const path = update.byteString();
    const item = {
      value: update.byteString() || undefined,
      signature: update.byteString(),
      blocks: update.byteString(),
      mostBlocks: update.varint(),
      changedAt: update.varint(),
    };
    if (!Number.isInteger(blockCountOf(item))) throw update.malformed();
    return [path, item];
  });
  return { standing, items };
}

export function recordOf(item: Item | undefined): Buffer | undefined {
  return item?.value === undefined ? undefined : fromByteString(item.value);
}

export function blockCountOf({ blocks }: Pick<Item, "blocks">): number {
  return blocks.length / SUMMARY_BYTES;
}

export function summariesOf(item: Item | undefined): BlockSummary[] {
  if (!item?.blocks) return [];
  const { blocks } = item;
  const summaries: BlockSummary[] = [];
  for (let at = 0; at < blocks.length; at += SUMMARY_BYTES) {
    summaries.push({
      hash: blocks.slice(at, at + HASH_BYTES),
      term: uint32In(blocks, at + HASH_BYTES),
      changedAt: uint32In(blocks, at + HASH_BYTES + 4),
    });
  }
  return summaries;
}

function uint32In(bytes: string, start: number): number {
  let value = 0;
  for (let at = start; at < start + 4; at++) value = value * 256 + bytes.charCodeAt(at);
  return value;
}

export function packed(summaries: readonly BlockSummary[]): string {
  const bytes = Buffer.allocUnsafe(summaries.length * SUMMARY_BYTES);
  for (const [number, { hash, term, changedAt }] of summaries.entries()) {
    const at = number * SUMMARY_BYTES;
    bytes.write(hash, at, "latin1");
    bytes.writeUInt32BE(term, at + HASH_BYTES);
    bytes.writeUInt32BE(changedAt, at + HASH_BYTES + 4);
  }
  return byteString(bytes);
}
