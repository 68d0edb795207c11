import {
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fstatSync,
  openSync,
  read,
  statSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { promisify } from "node:util";
import { damaged, StillOpenError } from "@stillopen/core";
import {
  fingerprintAt,
  ifPresent,
  isWritable,
  readAt,
  readInto,
  syncData,
} from "@stillopen/source-kit/files";
import { codeOf } from "../error-codes.js";
import { replaced, stopped } from "../failure.js";
import { lastPageOf } from "../pages.js";
import { readIndex, readProgress, Wal, type WalIndex } from "./wal.js";

const MAGIC = "SQLite format 3\0";
const AT = { pageSize: 16, readVersion: 19, changes: 24, pageCount: 28, validFor: 92 };
const WAL_VERSION = 2;
const DEFAULT_PAGE_SIZE = 4096;
const SAMPLE_BYTES = 1024;

const readAside = promisify(read);

/**
 * A database's files, read as bytes. Closing a descriptor drops every lock that a connection in this
 * process has on the file, so none is closed before `close`.
 */
export class DatabaseFile {
  readonly path: string;
  readonly fingerprint: string;
  /** Set once the database is known to be in WAL mode, which it cannot leave while we have it open. */
  wal: Wal | undefined;
  pageSize = DEFAULT_PAGE_SIZE;
  indexFd: number | undefined;
  readonly #fd: number;
  /** Of the files that are open, by descriptor. */
  readonly #inodes = new Map<number, bigint>();
  #isAbandoned = false;
  #isSyncing = false;
  #lastIndex: WalIndex | undefined;
  /** The last frame of each page, among the frames up to `through`. */
  #mapped = { salt: "", through: 0, frames: new Map<number, number>() };

  private constructor(path: string) {
    if (!statSync(path).isFile())
      throw notSqlite(`${path} is not a file, so it is not a SQLite database.`);
    this.path = path;
    this.#fd = openSync(path, isWritable(path) ? "r+" : "r");
    this.fingerprint = fingerprintAt(path, fstatSync(this.fd, { bigint: true }));
  }

  static ifPresent(path: string): DatabaseFile | undefined {
    return ifPresent(() => new DatabaseFile(path));
  }

  get fd(): number {
    if (this.#isAbandoned) throw stopped(this.path);
    return this.#fd;
  }

  /** Outside WAL mode: differs once anyone has committed. */
  get changeCounter(): string {
    return readAt(this.fd, AT.changes, 16).toString("hex");
  }

  get isInPlace(): boolean {
    return this.#isOpenAt(this.path, this.fd);
  }

  /** False once the WAL or its index was removed under us: the next connection would make others. */
  get isWalInPlace(): boolean {
    const { path, wal, indexFd } = this;
    if (!wal || indexFd === undefined) return true;
    return this.#isOpenAt(`${path}-wal`, wal.fd) && this.#isOpenAt(`${path}-shm`, indexFd);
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

  /** Refuses a file that is shorter than its header says, as SQLite does. Nothing may be writing it. */
  checkWhole(): void {
    const header = readAt(this.fd, 0, AT.validFor + 4);
    if (header.length < AT.validFor + 4) return;
    if (header.readUInt32BE(AT.changes) !== header.readUInt32BE(AT.validFor)) return;
    if (lastPageOf(header.readUInt32BE(AT.pageCount), this.pageSize) <= this.lastPage) return;
    throw damaged(`${this.path} is cut short: it has fewer pages than its header says.`, {
      hint: "SQLite cannot read it either. Restore it.",
    });
  }

  /** Call with a shared lock on the database, which keeps both files in place. */
  openWal(): void {
    this.indexFd ??= this.#openCompanion("-shm");
    this.wal = new Wal(this.#openCompanion("-wal"), this.pageSize);
  }

  /** Makes whatever is still reading the database fail. */
  abandon(): void {
    this.#isAbandoned = true;
  }

  /** Drops our locks. Nothing may be using the descriptors, whose numbers will be given out again. */
  close(): void {
    this.abandon();
    for (const fd of [this.indexFd, this.wal?.fd, this.#fd]) if (fd !== undefined) closeSync(fd);
  }

  /** Creates it as SQLite would: with the database's mode and, as root, its owner. */
  #openCompanion(suffix: string): number {
    const { mode, uid, gid } = fstatSync(this.fd);
    try {
      const fd = openSync(this.path + suffix, "wx+", mode & 0o777);
      asFarAsAllowed(() => fchmodSync(fd, mode & 0o777));
      if (process.geteuid?.() === 0) asFarAsAllowed(() => fchownSync(fd, uid, gid));
      return fd;
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
      return openSync(this.path + suffix, constants.O_RDWR | constants.O_NOFOLLOW);
    }
  }

  index(): WalIndex | undefined {
    if (this.indexFd !== undefined) this.#lastIndex = readIndex(this.indexFd, this.#lastIndex);
    return this.#lastIndex;
  }

  /** Differs after every commit, checkpoint and reset. It is cheaper than `index`. */
  get progress(): string {
    return this.indexFd === undefined ? "" : readProgress(this.indexFd);
  }

  /** An app may not sync its commits, and none may be shipped that a power cut could take. */
  async syncWal(): Promise<void> {
    if (this.wal) await syncData(this.wal.fd);
  }

  sync(): Promise<void> {
    return syncData(this.fd);
  }

  /** Starts a sync on another thread. It has a descriptor of its own, so a failure still shows in `syncWal`. */
  syncWalAhead(): void {
    if (this.#isSyncing) return;
    this.#isSyncing = true;
    open(`${this.path}-wal`, "r")
      .then((wal) => wal.datasync().finally(() => wal.close()))
      .catch(() => {})
      .finally(() => (this.#isSyncing = false));
  }

  /** A page as the main file has it. SQLite too reads zeros past the end. */
  pageInFile(page: number): Buffer {
    const bytes = readAt(this.fd, (page - 1) * this.pageSize, this.pageSize);
    return bytes.length === this.pageSize ? bytes : Buffer.concat([bytes], this.pageSize);
  }

  /**
   * A page as it was after a frame, by default the last. Unless checkpoints are held back to that frame,
   * a page that the WAL did not have by then may be a later image, so check it against its hash.
   */
  page(page: number, index: WalIndex | undefined, after: number = index?.frames ?? 0): Buffer {
    const frame = this.#framesThrough(index, after)?.get(page);
    return this.wal && frame !== undefined ? this.wal.imageOf(frame) : this.pageInFile(page);
  }

  /** As `readPages`, with the reading on another thread, so that this one can hash meanwhile. */
  async readPagesAside(first: number, images: Buffer, index: WalIndex | undefined): Promise<void> {
    const { bytesRead } = await readAside(
      this.fd,
      images,
      0,
      images.length,
      (first - 1) * this.pageSize,
    );
    this.readPages(first, images, index, bytesRead);
  }

  /** Fills a buffer with consecutive pages, as `page` gives them. It has the file's first `filled` bytes already. */
  readPages(first: number, images: Buffer, index: WalIndex | undefined, filled = 0): void {
    const { pageSize, wal } = this;
    const rest = images.subarray(filled);
    rest.fill(0, readInto(this.fd, (first - 1) * pageSize + filled, rest));
    const frames = this.#framesThrough(index, index?.frames ?? 0);
    if (!wal || !frames) return;
    for (let at = 0, page = first; at < images.length; at += pageSize, page++) {
      const frame = frames.get(page);
      if (frame !== undefined) images.set(wal.imageOf(frame), at);
    }
  }

  #isOpenAt(path: string, fd: number): boolean {
    if (!this.#inodes.has(fd)) this.#inodes.set(fd, fstatSync(fd, { bigint: true }).ino);
    return statSync(path, { bigint: true, throwIfNoEntry: false })?.ino === this.#inodes.get(fd);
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

/** Some file systems have neither modes nor owners. */
function asFarAsAllowed(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!/^(EPERM|ENOTSUP|EINVAL)$/.test(codeOf(error))) throw error;
  }
}

function notSqlite(message: string): StillOpenError {
  return new StillOpenError("UNSUPPORTED", message, {
    hint: "Check the path. A database that SQLCipher or the like has encrypted is not supported.",
  });
}
