import {
  asBuffer,
  BlockCursor,
  ByteWriter,
  byteString,
  type CountedBlock,
  compareKeys,
  dataSetOf,
  Tallies,
} from "@stillopen/core/internal";
import type { RunPart } from "../runs/run-format.js";
import type { Key } from "../sealed/cipher.js";
import { damagedObject, type Named, SealedReader } from "../sealed/sealed-object.js";

export interface OpenJob {
  /** Undefined where there is only the overlay. */
  readonly stored: StoredPart | undefined;
  /** A block of newer entries, deletions included. Each takes the place of the part's with its key. */
  readonly overlay: Uint8Array;
  /** Only the part's keys after the one and through the other count. The default is all. */
  readonly after: Uint8Array | undefined;
  readonly through: Uint8Array | undefined;
  /** The ids of the data sets that are wanted. The default is all. */
  readonly dataSets: ReadonlySet<number> | undefined;
  /** For the result. */
  readonly memory: ArrayBuffer;
}

export interface StoredPart {
  readonly part: RunPart;
  readonly object: Named;
  readonly key: Key;
  readonly sealed: Uint8Array;
}

export interface OpenedPart extends CountedBlock {
  /** How many entries the part has, wanted or not. */
  readonly entries: number;
  /** The job's own, whose memory can be used again. */
  readonly overlay: Uint8Array;
}

/** Decrypts, unpacks and checks a part, lays newer entries over it, and counts the records that are left. */
export async function openPart(job: OpenJob, pause?: () => Promise<void>): Promise<OpenedPart> {
  const { stored, overlay, after, through, dataSets } = job;
  const [out, tallies] = [new ByteWriter(job.memory), new Tallies()];
  const take = (cursor: BlockCursor, key: Uint8Array): void => {
    if (cursor.isDeletion || (dataSets && !dataSets.has(dataSetOf(key)))) return;
    tallies.change(key, undefined, cursor.value);
    out.raw(cursor.entry);
  };

  const newer = new BlockCursor(overlay, "The changes over a part");
  let newerKey = newer.next() ? newer.key : undefined;
  /** Takes the overlay up to a key, or all of it. True if it has that very key. */
  const takeNewer = (key?: Uint8Array): boolean => {
    for (let order = -1; newerKey; ) {
      if (key) order = compareKeys(newerKey, key);
      if (order > 0) break;
      take(newer, newerKey);
      newerKey = newer.next() ? newer.key : undefined;
      if (order === 0) return true;
    }
    return false;
  };

  let entries = 0;
  for await (const cursor of stored ? cursorsIn(stored) : []) {
    while (cursor.next()) {
      const { key } = cursor;
      entries++;
      if ((after && compareKeys(key, after) <= 0) || (through && compareKeys(key, through) > 0))
        continue;
      if (!takeNewer(key)) take(cursor, key);
    }
    await pause?.();
  }
  takeNewer();
  return { bytes: out.finish(), tallies: tallies.list(), entries, overlay };
}

/** One for each block. The caller takes each to its end. */
async function* cursorsIn({ part, object, key, sealed }: StoredPart): AsyncGenerator<BlockCursor> {
  const bytes = asBuffer(sealed);
  const what = `Object ${object.shown}`;
  // Parts are listed in order, so a run is in order if each has the keys that its list gives it.
  const expect = (found: Uint8Array | undefined, listed: string): void => {
    if (!found || byteString(found) !== listed)
      throw damagedObject(object, "is listed under another part's keys");
  };
  let last: Uint8Array | undefined;
  // One block behind, since the last one is the index.
  let block: Buffer | undefined;
  for (const next of (await SealedReader.open(object, key, bytes)).blocks(bytes)) {
    if (block?.length === 0) throw damagedObject(object, "has an empty block");
    if (block) {
      const peek = new BlockCursor(block, what);
      if (!last && peek.next()) expect(peek.key, part.first);
      const cursor = new BlockCursor(block, what, last);
      yield cursor;
      last = cursor.key;
    }
    block = next;
  }
  expect(last, part.last);
}
