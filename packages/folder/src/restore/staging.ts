import {
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  rmSync,
  statSync,
} from "node:fs";
import { byteString, type StorageWrite } from "@stillopen/core/internal";
import { hasRoom, noRoom, readAt, roomAt, writeAt } from "@stillopen/source-kit/files";
import { lengthInFile, readBlock } from "../blocks.js";
import type { Path } from "../paths.js";
import {
  BLOCK_BYTES,
  digestOf,
  type EntryValue,
  hashOf,
  parseAddress,
  unsound,
} from "../records.js";

const ROOM_STEP_BYTES = 4 * 2 ** 20;

interface StagedFile {
  readonly name: Buffer;
  /** Of each block, as it is stored. One that it lacks has none. */
  readonly lengths: Map<number, number>;
  size: number;
}

export interface StagingOptions {
  /** For a refresh: the file that a path's blocks are to be laid over, if there is one. */
  readonly current?: (path: Path) => Buffer | undefined;
  /** For a new tree: makes a path's file in its own place, and opens it. Undefined if something is in the way. */
  readonly createInPlace?: (path: Path) => { name: Buffer; fd: number } | undefined;
}

/** Records on their way to a tree. A file that cannot be in its place yet is written under a number in one folder. */
export class Staging {
  /** A deletion has no value. */
  readonly entries = new Map<Path, EntryValue | undefined>();
  readonly #folder: string;
  readonly #files = new Map<Path, StagedFile>();
  readonly #options: StagingOptions;
  #open: { readonly file: StagedFile; readonly fd: number } | undefined;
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

  write({ key, value }: StorageWrite, isWanted: (path: Path) => boolean = () => true): void {
    const { path, block } = parseAddress(key);
    if (block === undefined) return void this.entries.set(path, value && byteString(value));
    if (!isWanted(path)) return;
    if (!value) return void this.#delete(path, block);
    if (value.length > BLOCK_BYTES) throw unsound(path, "has a block that is too long");
    const file = this.#fileOf(path);
    const fd = this.#fdOf(file);
    // A block of zeros stays a hole, unless something may have been written there.
    const bytes =
      value.length === 0 && block * BLOCK_BYTES < file.size ? Buffer.alloc(BLOCK_BYTES) : value;
    this.#makeRoom(bytes.length);
    writeAt(fd, block * BLOCK_BYTES, bytes);
    file.lengths.set(block, value.length);
    if (bytes.length > 0) file.size = Math.max(file.size, block * BLOCK_BYTES + bytes.length);
  }

  read(key: Uint8Array): Uint8Array | undefined {
    const { path, block } = parseAddress(key);
    if (block === undefined) {
      const value = this.entries.get(path);
      return value === undefined ? undefined : Buffer.from(value, "latin1");
    }
    const file = this.#files.get(path);
    const length = file?.lengths.get(block);
    return file && length !== undefined
      ? readAt(this.#fdOf(file), block * BLOCK_BYTES, length)
      : undefined;
  }

  /** Checks that a file has exactly the blocks of its size, and returns its name. With `digest`, it is read back. */
  take(path: Path, size: number, digest: string | undefined): Buffer {
    const file = this.#fileOf(path);
    const count = Math.ceil(size / BLOCK_BYTES);
    // The deletions of a copied file's last blocks may have come before it was copied.
    if (this.#options.current?.(path))
      for (let block = count; file.lengths.delete(block); ) block++;
    const fits = ([block, length]: [number, number]): boolean =>
      block < count && lengthInFile(length) === Math.min(BLOCK_BYTES, size - block * BLOCK_BYTES);
    if (file.lengths.size !== count || ![...file.lengths].every(fits))
      throw unsound(path, "lacks a part of its contents, or has too much");
    if (file.size !== size) ftruncateSync(this.#fdOf(file), size);
    if (digest !== undefined && digest !== digestOfFile(this.#fdOf(file), size))
      throw unsound(path, "does not have the contents that its entry gives");
    this.#files.delete(path);
    return file.name;
  }

  close(): void {
    if (this.#open) closeSync(this.#open.fd);
    this.#open = undefined;
  }

  #delete(path: Path, block: number): void {
    const file = this.#files.get(path);
    if (!file?.lengths.delete(block) || file.lengths.size > 0) return;
    this.close();
    rmSync(file.name);
    this.#files.delete(path);
  }

  #fileOf(path: Path): StagedFile {
    const known = this.#files.get(path);
    if (known) return known;
    const made = this.#options.createInPlace?.(path);
    const name = made?.name ?? Buffer.from(`${this.#folder}/${this.#count++}`);
    const file: StagedFile = { name, lengths: new Map(), size: 0 };
    const current = this.#options.current?.(path);
    this.#files.set(path, file);
    if (made) {
      this.close();
      this.#open = { file, fd: made.fd };
    } else if (!current) this.#fdOf(file);
    if (!current) return file;
    file.size = statSync(current).size;
    this.#makeRoom(file.size);
    copyFileSync(current, file.name, constants.COPYFILE_FICLONE);
    chmodSync(file.name, 0o600);
    for (let start = 0; start < file.size; start += BLOCK_BYTES)
      file.lengths.set(start / BLOCK_BYTES, Math.min(BLOCK_BYTES, file.size - start));
    return file;
  }

  #fdOf(file: StagedFile): number {
    if (this.#open?.file === file) return this.#open.fd;
    this.close();
    this.#open = { file, fd: openSync(file.name, constants.O_RDWR | constants.O_CREAT, 0o600) };
    return this.#open.fd;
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

export function digestOfFile(fd: number, size: number): string {
  const hashes: string[] = [];
  for (let block = readBlock(fd, 0, size); block; block = readBlock(fd, hashes.length, size))
    hashes.push(hashOf(block));
  return digestOf(hashes);
}
