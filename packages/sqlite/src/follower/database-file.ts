import { fdatasyncSync, fstatSync, openSync, statSync } from "node:fs";
import { StillOpenError } from "@stillopen/core";
import { fingerprintAt, ifPresent, readAt, readInto } from "@stillopen/source-kit/files";
import { notFound, replaced } from "../failure.js";
import { lastPageOf } from "../pages.js";
import { readIndex, Wal, type WalIndex } from "./wal.js";

const MAGIC = "SQLite format 3\0";
const AT = { pageSize: 16, readVersion: 19, pageCount: 28 };
const WAL_VERSION = 2;
const DEFAULT_PAGE_SIZE = 4096;
const SAMPLE_BYTES = 1024;

/**
 * A database's files, read as bytes. No descriptor is ever closed: that would drop every lock that
 * SQLite holds on the file in this process.
 */
export class DatabaseFile {
  readonly path: string;
  readonly fd: number;
  readonly fingerprint: string;
  /** Set once the database is known to be in WAL mode, which it cannot leave while we have it open. */
  wal: Wal | undefined;
  pageSize = DEFAULT_PAGE_SIZE;
  indexFd: number | undefined;
  /** The last frame of each page, among the frames up to `through`. */
  #mapped = { salt: "", through: 0, frames: new Map<number, number>() };

  constructor(path: string, flags: "r" | "r+") {
    const found = ifPresent(() => statSync(path));
    if (!found) throw notFound(path);
    if (!found.isFile()) throw notSqlite(`${path} is not a file, so it is not a SQLite database.`);
    this.path = path;
    this.fd = openSync(path, flags);
    this.fingerprint = fingerprintAt(path, fstatSync(this.fd, { bigint: true }));
  }

  get isInPlace(): boolean {
    return isOpenAt(this.path, this.fd);
  }

  /** False once the WAL or its index was removed under us: the next connection would make others. */
  get isWalInPlace(): boolean {
    const { path, wal, indexFd } = this;
    if (!wal || indexFd === undefined) return true;
    return isOpenAt(`${path}-wal`, wal.fd) && isOpenAt(`${path}-shm`, indexFd);
  }

  /** By the header, whether or not we have opened the WAL. */
  get isWalMode(): boolean {
    return readAt(this.fd, AT.readVersion, 1)[0] === WAL_VERSION;
  }

  get modifiedAt(): bigint {
    return fstatSync(this.fd, { bigint: true }).mtimeNs;
  }

  /** Leaving the WAL aside. */
  get lastPage(): number {
    return lastPageOf(Math.ceil(fstatSync(this.fd).size / this.pageSize), this.pageSize);
  }

  /** As `lastPage`, unless the header gives the one that is expected: an app can have SQLite pad the file. */
  lastPageGiven(expected: number | undefined): number {
    const field = readAt(this.fd, AT.pageCount, 4);
    const inHeader = field.length === 4 ? lastPageOf(field.readUInt32BE(), this.pageSize) : 0;
    const { lastPage } = this;
    return inHeader > 0 && inHeader === expected ? Math.min(inHeader, lastPage) : lastPage;
  }

  /** Learns the page size, or says what else the file is. An empty file is an empty database. */
  readHeader(): void {
    const start = readAt(this.fd, 0, SAMPLE_BYTES);
    if (start.length === 0) return;
    if (start.toString("latin1", 0, MAGIC.length) === MAGIC && start.length >= 100) {
      const size = start.readUInt16BE(AT.pageSize);
      const pageSize = size === 1 ? 65536 : size;
      // In WAL mode, SQLite never changes it.
      if (this.wal && pageSize !== this.pageSize) throw replaced(this.path);
      this.pageSize = pageSize;
      if (this.pageSize >= 512 && Number.isInteger(Math.log2(size))) return;
    }
    const looksRandom = new Set(start).size > 220 && fstatSync(this.fd).size % 512 === 0;
    throw notSqlite(
      looksRandom
        ? `${this.path} is not a SQLite database that can be read: it looks encrypted, as by SQLCipher.`
        : `${this.path} is not a SQLite database.`,
    );
  }

  /** Call within a read transaction, when SQLite has made both files. */
  openWal(): void {
    this.indexFd ??= openSync(`${this.path}-shm`, "r");
    this.wal = new Wal(openSync(`${this.path}-wal`, "r"), this.pageSize);
  }

  index(): WalIndex | undefined {
    return this.indexFd === undefined ? undefined : readIndex(this.indexFd);
  }

  /** An app may not sync its commits, and none may be shipped that a power cut could take. */
  syncWal(): void {
    if (this.wal) fdatasyncSync(this.wal.fd);
  }

  /** A page as the main file has it. SQLite too reads zeros past the end. */
  pageInFile(page: number): Buffer {
    const bytes = readAt(this.fd, (page - 1) * this.pageSize, this.pageSize);
    return bytes.length === this.pageSize ? bytes : Buffer.concat([bytes], this.pageSize);
  }

  /**
   * A page as it was after a frame, by default the last. That holds while a read transaction is open
   * that began before `index` was read, and no later than that frame.
   */
  page(page: number, index: WalIndex | undefined, after: number = index?.frames ?? 0): Buffer {
    const frame = this.#framesThrough(index, after)?.get(page);
    return this.wal && frame !== undefined ? this.wal.imageOf(frame) : this.pageInFile(page);
  }

  /** Fills a buffer with consecutive pages, as `page` gives them. */
  readPages(first: number, images: Buffer, index: WalIndex | undefined): void {
    const { pageSize, wal } = this;
    images.fill(0, readInto(this.fd, (first - 1) * pageSize, images));
    const frames = this.#framesThrough(index, index?.frames ?? 0);
    if (!wal || !frames) return;
    for (let at = 0, page = first; at < images.length; at += pageSize, page++) {
      const frame = frames.get(page);
      if (frame !== undefined) images.set(wal.imageOf(frame), at);
    }
  }

  #framesThrough(index: WalIndex | undefined, after: number): Map<number, number> | undefined {
    // A WAL that is wholly in the file may be reset at any moment.
    if (!this.wal || !index || (after === index.frames && after === index.backfilled))
      return undefined;
    if (this.#mapped.salt !== index.salt || this.#mapped.through > after)
      this.#mapped = { salt: index.salt, through: 0, frames: new Map() };
    const mapped = this.#mapped;
    while (mapped.through < after)
      mapped.frames.set(this.wal.pageOf(++mapped.through), mapped.through);
    return mapped.frames;
  }
}

function isOpenAt(path: string, fd: number): boolean {
  const there = statSync(path, { bigint: true, throwIfNoEntry: false });
  return there?.ino === fstatSync(fd, { bigint: true }).ino;
}

function notSqlite(message: string): StillOpenError {
  return new StillOpenError("UNSUPPORTED", message, {
    hint: "Check the path. A database that SQLCipher or the like has encrypted is not supported.",
  });
}
