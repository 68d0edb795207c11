import {
  BlockCursor,
  ByteWriter,
  byteString,
  type DataSetTally,
  newMemory,
  Tallies,
} from "@stillopen/core/internal";
import { hashOfBlock, type RunPart } from "../runs/run-format.js";
import type { Encoder } from "../sealed/codec.js";
import { type Seal, SealedWriter } from "../sealed/sealed-object.js";

export interface SealJob {
  readonly seal: Seal;
  /** All of the part's entries, as one block. */
  readonly entries: Uint8Array;
  /** It is stored in blocks of about this size, which each open alone. */
  readonly blockBytes: number;
  /** Whether the keys are addresses, and the records are to be tallied. */
  readonly counts: boolean;
  /** Whether the index has the length and the hash of each block. */
  readonly hashes: boolean;
  /** About how large the object will be. */
  readonly expectedBytes: number;
}

export interface SealedPart {
  readonly part: RunPart;
  readonly sealed: Uint8Array;
  /** Of the very bytes that were sealed. */
  readonly tallies: readonly DataSetTally[];
  /** The job's own, whose memory can be used again. */
  readonly entries: Uint8Array;
}

/** Cuts entries into blocks, and then counts, compresses, proves and encrypts each. */
export async function sealPart(job: SealJob, encoder: Encoder): Promise<SealedPart> {
  const { seal, entries, blockBytes, counts, hashes } = job;
  const writer = new SealedWriter(seal, encoder, newMemory(job.expectedBytes));
  const cursor = new BlockCursor(entries, `The new object ${seal.name}`);
  const [index, tallies] = [new ByteWriter(), new Tallies()];
  let [first, rawBytes]: [string | undefined, number] = [undefined, 0];
  while (cursor.next()) {
    const { start, key: firstOfBlock } = cursor;
    rawBytes += passBlock(cursor, blockBytes, counts ? tallies : undefined);
    first ??= byteString(firstOfBlock);
    const block = entries.subarray(start, cursor.end);
    index.varint(await writer.add(block));
    index.bytes(firstOfBlock);
    if (hashes) {
      index.varint(block.length);
      index.raw(hashOfBlock(block));
    }
  }
  const indexOffset = writer.size;
  const sealed = await writer.finish(index.finish());
  const keys = { first: first as string, last: byteString(cursor.key) };
  const part = {
    name: seal.name,
    size: sealed.length,
    rawBytes,
    indexOffset,
    ...keys,
    ...(hashes && { hashed: true as const }),
  };
  return { part, sealed, tallies: tallies.list(), entries };
}

/** Moves on to the last entry of the block that starts at this one. Returns the bytes of its keys and values. */
function passBlock(cursor: BlockCursor, blockBytes: number, tallies: Tallies | undefined): number {
  const full = cursor.start + blockBytes;
  let rawBytes = 0;
  do {
    rawBytes += cursor.rawBytes;
    tallies?.countAt(cursor);
  } while (cursor.end < full && cursor.next());
  return rawBytes;
}
