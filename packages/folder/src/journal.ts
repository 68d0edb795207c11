import {
  closeSync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  openSync,
  renameSync,
  statSync,
} from "node:fs";
import { dirname } from "node:path";
import {
  ByteReader,
  type ByteWriter,
  checksumAfter,
  decodeJson,
  isStillOpenError,
} from "@stillopen/core/internal";
import {
  ifPresent,
  readAt,
  syncFolderSync,
  withNewFile,
  writeAt,
} from "@stillopen/source-kit/files";
import type { GenericSchema, InferOutput } from "valibot";

const HEADER_BYTES = 8;
/** Smaller files are not worth writing anew. */
const SLACK_BYTES = 2 ** 20;

/** A file of updates, each of which is there whole or not at all. The first has everything. Writers need a lock. */
export class Journal {
  readonly #path: string;
  /** It stays open, so that no later file can have its inode. */
  #fd: number | undefined;
  #end = 0;
  #firstBytes = 0;

  constructor(path: string) {
    this.#path = path;
  }

  /** Whether the next update had better have everything, and be written by `replace`. */
  get isDueForReplacement(): boolean {
    return this.#end === 0 || this.#end > 2 * this.#firstBytes + SLACK_BYTES;
  }

  /**
   * The updates since the last call. With `isNew`, they are another file's, and all earlier ones are void.
   * One that `decode` finds malformed ends the journal, as a torn one does.
   */
  read<T>(decode: (update: ByteReader) => T): { isNew: boolean; updates: T[] } {
    const now = statSync(this.#path, { bigint: true, throwIfNoEntry: false });
    const isNew =
      now?.ino !== (this.#fd === undefined ? undefined : fstatSync(this.#fd, { bigint: true }).ino);
    if (isNew) this.#open();
    const updates: T[] = [];
    const size = this.#fd === undefined ? 0 : fstatSync(this.#fd).size;
    while (this.#fd !== undefined && this.#end + HEADER_BYTES <= size) {
      const update = unframed(this.#fd, this.#end, size);
      const decoded = update && unlessMalformed(update, decode);
      if (!update || !decoded) break;
      updates.push(decoded);
      this.#end += HEADER_BYTES + update.length;
      this.#firstBytes ||= this.#end;
    }
    return { isNew, updates };
  }

  /** Call `read` first, within the same lock. */
  append(update: ByteWriter): void {
    const fd = this.#fd as number;
    ftruncateSync(fd, this.#end);
    const end = writeFramed(fd, this.#end, update.finish());
    fdatasyncSync(fd);
    this.#end = end;
  }

  replace(update: ByteWriter): void {
    const draft = `${this.#path}-draft`;
    withNewFile(draft, (fd) => writeFramed(fd, 0, update.finish()), { sync: true });
    renameSync(draft, this.#path);
    syncFolderSync(dirname(this.#path));
    this.#open();
    this.#end = this.#firstBytes = HEADER_BYTES + update.length;
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    [this.#fd, this.#end, this.#firstBytes] = [undefined, 0, 0];
  }

  #open(): void {
    this.close();
    this.#fd = ifPresent(() => openSync(this.#path, "r+"));
  }
}

/** Writes bytes after their length and their CRC. Returns where they end. */
export function writeFramed(fd: number, offset: number, bytes: Buffer): number {
  const header = Buffer.allocUnsafe(HEADER_BYTES);
  header.writeUInt32BE(bytes.length, 0);
  header.writeUInt32BE(checksumAfter(bytes.length, bytes), 4);
  writeAt(fd, offset, header);
  writeAt(fd, offset + HEADER_BYTES, bytes);
  return offset + HEADER_BYTES + bytes.length;
}

/** Undefined where the bytes are torn or damaged. */
export function unframed(fd: number, offset: number, fileBytes: number): Buffer | undefined {
  const header = readAt(fd, offset, HEADER_BYTES);
  const length = header.length === HEADER_BYTES ? header.readUInt32BE(0) : 0;
  if (length === 0 || offset + HEADER_BYTES + length > fileBytes) return undefined;
  const bytes = readAt(fd, offset + HEADER_BYTES, length);
  return checksumAfter(length, bytes) === header.readUInt32BE(4) ? bytes : undefined;
}

export function unlessMalformed<T>(
  bytes: Buffer,
  decode: (update: ByteReader) => T,
): T | undefined {
  try {
    return decode(new ByteReader(bytes, "An update"));
  } catch (error) {
    if (isStillOpenError(error, "DAMAGED")) return undefined;
    throw error;
  }
}

/** For the JSON that an update starts with. */
export function readJson<S extends GenericSchema>(update: ByteReader, schema: S): InferOutput<S> {
  return decodeJson(schema, update.bytes(), "An update");
}
