import { ByteReader, type ByteWriter, naturalSchema, type StorageWrite } from "@stillopen/core";
import * as v from "valibot";

/**
 * A sorted run is a list of parts in key order. A part is one sealed object: blocks of entries,
 * then an index block. An entry with no value is a deletion.
 */
export const runPartSchema = v.object({
  name: v.string(),
  size: naturalSchema,
  /** Of its keys and values, before compression. */
  rawBytes: naturalSchema,
  indexOffset: naturalSchema,
  /** Its first and last keys, one character a byte. */
  first: v.string(),
  last: v.string(),
});
export type RunPart = v.InferOutput<typeof runPartSchema>;

export const runSchema = v.array(runPartSchema);
export type Run = readonly RunPart[];

export function writeEntry(
  block: ByteWriter,
  key: Uint8Array,
  value: Uint8Array | undefined,
): void {
  block.bytes(key);
  block.optionalBytes(value);
}

/** The entries share the block's memory. */
export function readEntries(
  block: Buffer,
  what: string,
  into: StorageWrite[] = [],
): StorageWrite[] {
  const reader = new ByteReader(block, what);
  while (!reader.done) into.push({ key: reader.bytes(), value: reader.optionalBytes() });
  return into;
}

export function sizeOfRun(run: Run): number {
  return run.reduce((sum, part) => sum + part.size, 0);
}
