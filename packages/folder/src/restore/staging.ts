import {
  chmodSync,
  constants,
  copyFileSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  rmSync,
  statSync,
} from "node:fs";
import { byteString, type StorageWrite } from "@stillopen/core/internal";
import { hasRoom, noRoom, readAt, roomAt } from "@stillopen/source-kit/files";
import { lengthInFile, readBlock } from "../blocks.js";
import type { Locate, Path } from "../paths.js";
import {
  BLOCK_BYTES,
  digestOf,
  type EntryValue,
  hashOf,
  parseAddress,
  unsound,
} from "../records.js";
import { BlockWriter } from "./block-writer.js";

const ROOM_STEP_BYTES = 4 * 2 ** 20;

/** A restore has one for every file of the tree, so it is kept small. */
interface StagedFile {
  readonly path: Path;
  /** Its name in the staging folder. Undefined if it is in its own place. */
  readonly number: number | undefined;
  /** Of each block, as it is stored. One that it lacks has none. */
  readonly lengths: (number | undefined)[];
  /** How many it has. */
  blocks: number;
  size: number;
}

export interface StagingOptions {
  /** For a refresh: the file that a path's blocks are to be laid over, if there is one. */
  readonly current?: (path: Path) => Buffer | undefined;
  /** For a new tree. `create` makes a path's file in its own place and opens it, unless something is in the way. */
  readonly inPlace?: { readonly locate: Locate; create(path: Path): number | undefined };
}

/** Records on their way to a tree. A file that cannot be in its place yet is written under a number in one folder. */
export class Staging {
  /** A deletion has no value. */
  readonly entries = new Map<Path, EntryValue | undefined>();
  readonly #folder: string;
  readonly #files = new Map<Path, StagedFile>();
  readonly #options: StagingOptions;
  #open: { readonly file: StagedFile; readonly writer: BlockWriter } | undefined;
  readonly #writing: Promise<void>[] = [];
  #count = 0;
  #bytes = 0;
  #roomUntil = 0;

  constructor(folder: string, options: StagingOptions) {
    this.#folder = folder;
    this.#options = options;
    mkdirSync(folder, 0o700);
  }

  /** The paths that have blocks here. */
  get files(): Path[] {
    return [...this.#files.keys()];
  }

  /** Each address comes once. It keeps none of the memory. */
  async write(writes: readonly StorageWrite[], isWanted?: (path: Path) => boolean): Promise<void> {
    try {
      for (const write of writes) this.#write(write, isWanted);
    } finally {
      await this.#endWrites();
    }
  }

  #write({ key, value }: StorageWrite, isWanted: ((path: Path) => boolean) | undefined): void {
    const { path, block } = parseAddress(key);
    if (block === undefined) return void this.entries.set(path, value && byteString(value));
    if (isWanted?.(path) === false) return;
    if (!value) return void this.#delete(path, block);
    if (value.length > BLOCK_BYTES) throw unsound(path, "has a block that is too long");
    const file = this.#fileOf(path);
    // A block of zeros stays a hole, unless something may have been written there.
    const bytes =
      value.length === 0 && block * BLOCK_BYTES < file.size ? Buffer.alloc(BLOCK_BYTES) : value;
    this.#makeRoom(bytes.length);
    if (bytes.length > 0) this.#writerOf(file).add(block * BLOCK_BYTES, bytes);
    setLength(file, block, value.length);
    if (bytes.length > 0) file.size = Math.max(file.size, block * BLOCK_BYTES + bytes.length);
  }

  read(key: Uint8Array): Uint8Array | undefined {
    const { path, block } = parseAddress(key);
    if (block === undefined) {
      const value = this.entries.get(path);
      return value === undefined ? undefined : Buffer.from(value, "latin1");
    }
    const file = this.#files.get(path);
    const length = file?.lengths[block];
    return file && length !== undefined
      ? readAt(this.#fdOf(file), block * BLOCK_BYTES, length)
      : undefined;
  }

  /** Checks that a file has exactly the blocks of its size, and returns its name unless it is in its place. With `digest`, it is read back. */
  take(path: Path, size: number, digest: string | undefined): Buffer | undefined {
    const file = this.#fileOf(path);
    const count = Math.ceil(size / BLOCK_BYTES);
    // The deletions of a copied file's last blocks may have come before it was copied.
    if (this.#options.current?.(path))
      for (let block = count; setLength(file, block, undefined); ) block++;
    let isWhole = file.blocks === count;
    for (let block = 0; isWhole && block < count; block++) {
      const length = file.lengths[block];
      isWhole =
        length !== undefined &&
        lengthInFile(length) === Math.min(BLOCK_BYTES, size - block * BLOCK_BYTES);
    }
    if (!isWhole) throw unsound(path, "lacks a part of its contents, or has too much");
    if (file.size !== size) ftruncateSync(this.#fdOf(file), size);
    if (digest !== undefined && digest !== digestOfFile(this.#fdOf(file), size))
      throw unsound(path, "does not have the contents that its entry gives");
    this.#files.delete(path);
    return file.number === undefined ? undefined : this.#nameOf(file);
  }

  close(): void {
    const open = this.#open;
    this.#open = undefined;
    open?.writer.close();
  }

  /** Nothing is still being written when it throws, so the files can be removed. */
  async #endWrites(): Promise<void> {
    try {
      this.close();
    } finally {
      await Promise.allSettled(this.#writing);
    }
    await Promise.all(this.#writing.splice(0));
  }

  #delete(path: Path, block: number): void {
    const file = this.#files.get(path);
    if (!file || !setLength(file, block, undefined) || file.blocks > 0) return;
    this.close();
    rmSync(this.#nameOf(file));
    this.#files.delete(path);
  }

  #fileOf(path: Path): StagedFile {
    const known = this.#files.get(path);
    if (known) return known;
    const fd = this.#options.inPlace?.create(path);
    const number = fd === undefined ? this.#count++ : undefined;
    const file: StagedFile = { path, number, lengths: [undefined], blocks: 0, size: 0 };
    const current = this.#options.current?.(path);
    this.#files.set(path, file);
    if (fd !== undefined) {
      this.close();
      this.#open = { file, writer: new BlockWriter(fd, this.#writing) };
    } else if (!current) this.#fdOf(file);
    if (!current) return file;
    file.size = statSync(current).size;
    this.#makeRoom(file.size);
    copyFileSync(current, this.#nameOf(file), constants.COPYFILE_FICLONE);
    chmodSync(this.#nameOf(file), 0o600);
    for (let start = 0; start < file.size; start += BLOCK_BYTES)
      setLength(file, start / BLOCK_BYTES, Math.min(BLOCK_BYTES, file.size - start));
    return file;
  }

  #nameOf({ path, number }: StagedFile): Buffer {
    const { inPlace } = this.#options;
    if (inPlace && number === undefined) return inPlace.locate(path);
    return Buffer.from(`${this.#folder}/${number}`);
  }

  #fdOf(file: StagedFile): number {
    return this.#writerOf(file).fd;
  }

  #writerOf(file: StagedFile): BlockWriter {
    if (this.#open?.file === file) return this.#open.writer;
    this.close();
    const fd = openSync(this.#nameOf(file), constants.O_RDWR | constants.O_CREAT, 0o600);
    this.#open = { file, writer: new BlockWriter(fd, this.#writing) };
    return this.#open.writer;
  }

  #makeRoom(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes <= this.#roomUntil) return;
    const step = Math.min(ROOM_STEP_BYTES, this.#bytes);
    if (!hasRoom(roomAt(this.#folder), Math.max(step, bytes), this.#bytes))
      throw noRoom(`the restored files in ${this.#folder}`);
    this.#roomUntil = this.#bytes + step;
  }
}

/** Returns whether the file had that block. */
function setLength(file: StagedFile, block: number, length: number | undefined): boolean {
  const had = file.lengths[block] !== undefined;
  file.blocks += Number(length !== undefined) - Number(had);
  if (had || length !== undefined) file.lengths[block] = length;
  return had;
}

export function digestOfFile(fd: number, size: number): string {
  const hashes: string[] = [];
  for (let block = readBlock(fd, 0, size); block; block = readBlock(fd, hashes.length, size))
    hashes.push(hashOf(block));
  return digestOf(hashes);
}
