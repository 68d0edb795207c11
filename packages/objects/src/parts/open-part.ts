import {
  asBuffer,
  BlockCursor,
  ByteWriter,
  byteString,
  type CountedBlock,
  Tallies,
} from "@stillopen/core/internal";
import type { RunPart } from "../runs/run-format.js";
import type { Key } from "../sealed/cipher.js";
import { release } from "../sealed/codec.js";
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
  const merge = new Merge(job);
  for await (const { block, cursor } of job.stored ? blocksIn(job.stored) : []) {
    merge.takeStored(block, cursor);
    await pause?.();
  }
  return merge.finish();
}

/** Lays a job's overlay over the part's blocks, which it is given in order. */
class Merge {
  readonly #job: OpenJob;
  readonly #out: ByteWriter;
  readonly #tallies = new Tallies();
  readonly #newer: BlockCursor;
  #newerKey: Uint8Array | undefined;
  #entries = 0;

  constructor(job: OpenJob) {
    this.#job = job;
    this.#out = new ByteWriter(job.memory);
    this.#newer = new BlockCursor(job.overlay, "The changes over a part");
    this.#newerKey = this.#newer.next() ? this.#newer.key : undefined;
  }

  /** Entries that stay are copied a stretch at a time. */
  takeStored(block: Uint8Array, cursor: BlockCursor): void {
    const { after, through } = this.#job;
    let stretch = 0;
    while (cursor.next()) {
      this.#entries++;
      let stays =
        (!after || cursor.compareWith(after) > 0) && (!through || cursor.compareWith(through) <= 0);
      if (stays && this.#newerKey && cursor.compareWith(this.#newerKey) >= 0) {
        this.#out.part(block, stretch, cursor.start);
        stretch = cursor.start;
        stays = !this.#takeNewerThrough(cursor);
      }
      if (stays && this.#counts(cursor)) continue;
      this.#out.part(block, stretch, cursor.start);
      stretch = cursor.end;
    }
    this.#out.part(block, stretch, block.length);
  }

  finish(): OpenedPart {
    this.#takeNewerThrough(undefined);
    const { overlay } = this.#job;
    return {
      bytes: this.#out.finish(),
      tallies: this.#tallies.list(),
      entries: this.#entries,
      overlay,
    };
  }

  /** Takes the overlay up to a stored entry, or all of it. True if it has that very key. */
  #takeNewerThrough(stored: BlockCursor | undefined): boolean {
    const newer = this.#newer;
    while (this.#newerKey) {
      const order = stored?.compareWith(this.#newerKey) ?? 1;
      if (order < 0) break;
      if (this.#counts(newer)) this.#out.raw(newer.entry);
      this.#newerKey = newer.next() ? newer.key : undefined;
      if (order === 0) return true;
    }
    return false;
  }

  /** Tallies an entry if it is a record that is wanted, and says whether it is. */
  #counts(cursor: BlockCursor): boolean {
    if (cursor.isDeletion || this.#job.dataSets?.has(cursor.dataSet) === false) return false;
    this.#tallies.countAt(cursor);
    return true;
  }
}

/** The caller takes each cursor to the end of its block. */
async function* blocksIn({
  part,
  object,
  key,
  sealed,
}: StoredPart): AsyncGenerator<{ block: Buffer; cursor: BlockCursor }> {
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
  for (const next of (await SealedReader.open(object, key, bytes)).blocks(bytes, true)) {
    if (block?.length === 0) throw damagedObject(object, "has an empty block");
    if (block) {
      const peek = new BlockCursor(block, what);
      if (!last && peek.next()) expect(peek.key, part.first);
      const cursor = new BlockCursor(block, what, last);
      yield { block, cursor };
      last = Uint8Array.from(cursor.key);
      release(block);
    }
    block = next;
  }
  if (block) release(block);
  expect(last, part.last);
}
