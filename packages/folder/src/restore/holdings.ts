import { type BigIntStats, closeSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import {
  dataSetOf,
  fromByteString,
  type KeyRange,
  rangeHolds,
  StillOpenError,
  type StoredRecord,
} from "@stillopen/core/internal";
import { isReservedName } from "@stillopen/source-kit/files";
import { openToRead, readBlock } from "../blocks.js";
import { databaseOf, isVolumesOwn, whatIsFolder } from "../others.js";
import { childOf, type Locate, type Path, quoted, TOP } from "../paths.js";
import {
  attributesOf,
  blockAddress,
  CONTENTS,
  decodeEntry,
  type EntryValue,
  encodeEntry,
  entryAddress,
  parseAddress,
  typeOf,
} from "../records.js";
import type { Delivered, Receipt } from "./receipt.js";
import { digestOfFile } from "./staging.js";
import { sealOf } from "./tree.js";

const BATCH_BYTES = 2 ** 20;

/** What a folder that is to be refreshed holds now, as records. */
export class Holdings {
  readonly items = new Map<Path, Delivered>();
  /** Pipes, sockets and devices. */
  readonly specials: Path[] = [];
  /** Whether anything is not as the receipt has it, and whether that is someone else's work. */
  differs = false;
  hasOwnChanges = false;
  readonly #locate: Locate;

  constructor(locate: Locate, receipt: Receipt) {
    this.#locate = locate;
    const intended = new Set(receipt.intended);
    const noteDifference = (path: Path, isOfTimes = false): void => {
      this.differs = true;
      this.hasOwnChanges ||= !isOfTimes && !intended.has(path);
    };
    for (const [path, stats] of this.#walk(TOP)) {
      const [delivered, seal] = [receipt.items.get(path), sealOf(stats)];
      const value = delivered?.seal === seal ? delivered.value : this.#describe(path, stats);
      if (value === undefined) this.specials.push(path);
      else this.items.set(path, { value, seal });
      // A new hard link, or a file that came and went in a folder, leaves nothing to lose.
      const isHarmless =
        value === delivered?.value ||
        (stats.isDirectory() && typeOf(delivered?.value) === "folder");
      if (value === undefined || value !== delivered?.value)
        noteDifference(path, value !== undefined && isHarmless);
    }
    for (const path of receipt.items.keys()) if (!this.items.has(path)) noteDifference(path);
  }

  read(key: Uint8Array): Uint8Array | undefined {
    const { path, block } = parseAddress(key);
    const value = this.items.get(path)?.value;
    if (value === undefined) return undefined;
    if (block === undefined) return fromByteString(value);
    for (const record of this.#blocksOf(path, value, block)) return record.value;
    return undefined;
  }

  async *records(range: KeyRange): AsyncGenerator<StoredRecord[]> {
    let [batch, bytes] = [[] as StoredRecord[], 0];
    for (const path of [...this.items.keys()].sort()) {
      const { value } = this.items.get(path) as Delivered;
      const records =
        dataSetOf(range.start) === CONTENTS.id
          ? this.#blocksOf(path, value, 0)
          : [{ key: entryAddress(path), value: fromByteString(value) }];
      for (const record of records) {
        if (!rangeHolds(range, record.key)) continue;
        batch.push(record);
        bytes += record.key.length + record.value.length;
        if (bytes < BATCH_BYTES) continue;
        yield batch;
        [batch, bytes] = [[], 0];
      }
    }
    yield batch;
  }

  *#blocksOf(path: Path, value: EntryValue, first: number): Generator<StoredRecord> {
    const entry = decodeEntry(path, value);
    if (entry.type !== "file") return;
    const fd = openToRead(this.#locate(path));
    try {
      for (let number = first; ; number++) {
        const block = readBlock(fd, number, entry.size);
        if (!block) return;
        yield { key: blockAddress(path, number), value: Buffer.from(block) };
      }
    } finally {
      closeSync(fd);
    }
  }

  *#walk(path: Path): Generator<[Path, BigIntStats]> {
    const stats = lstatSync(this.#locate(path), { bigint: true });
    const names = stats.isDirectory() ? readdirSync(this.#locate(path), "latin1") : [];
    const database = databaseOf(this.#locate, path);
    if (database !== undefined) throw inTheWay(database, "a SQLite database in use");
    const owned = whatIsFolder(this.#locate, path, names);
    if (owned) throw inTheWay(path, owned);
    yield [path, stats];
    for (const child of names.map((name) => childOf(path, name)))
      if (!isVolumesOwn(this.#locate, child) && !isReservedName(child)) yield* this.#walk(child);
  }

  #describe(path: Path, stats: BigIntStats): EntryValue | undefined {
    const [file, attributes] = [this.#locate(path), attributesOf(stats)];
    if (stats.isDirectory()) return encodeEntry({ type: "folder", ...attributes });
    if (stats.isSymbolicLink())
      return encodeEntry({ type: "link", ...attributes, target: readlinkSync(file, "buffer") });
    if (!stats.isFile()) return undefined;
    const [fd, size] = [openToRead(file), Number(stats.size)];
    try {
      return encodeEntry({ type: "file", ...attributes, size, digest: digestOfFile(fd, size) });
    } finally {
      closeSync(fd);
    }
  }
}

/** No backup of a folder has such a thing, so a refresh would delete it. */
function inTheWay(path: Path, what: string): StillOpenError {
  return new StillOpenError("NOT_EMPTY", `${quoted(path)} in the target is ${what}.`, {
    hint: "Move it away, or restore somewhere else. Nothing was changed.",
  });
}
