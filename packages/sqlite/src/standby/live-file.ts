import { closeSync, fstatSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { StillOpenError } from "@stillopen/core";
import {
  readAt,
  readInto,
  sizeAt,
  syncFolderSync,
  tryLock,
  unlock,
} from "@stillopen/source-kit/files";
import { type Connection, connect } from "../binding.js";
import { openFilesOf, otherProcesses } from "../follower/processes.js";
import { attempt, ON_ANY_SCHEMA } from "../follower/readers.js";
import { whenFree } from "../follower/retry.js";
import { readIndex, Wal, type WalIndex } from "../follower/wal.js";
import { HEADER_BYTES, isWalHeader, pageSizeIn } from "./header.js";
import { commitWithJournal } from "./journal-writer.js";
import { commitsIn, commitToWal, type Page } from "./wal-writer.js";

/** SQLite's locks, as an offset and a length: three in the database file, and two in the wal-index. */
const PENDING = [2 ** 30, 1] as const;
const RESERVED = [2 ** 30 + 1, 1] as const;
const SHARED = [2 ** 30 + 2, 510] as const;
const WRITER = [120, 1] as const;
const INDEX_IN_USE = [128, 1] as const;
const CHECKPOINT = { frames: 1000, waitMs: 100 };

/** What one commit writes. */
export interface PageCommit {
  /** Page 1, as the file is to have it. Undefined for an empty database. */
  readonly first: Buffer | undefined;
  /** The other pages, in ascending order, and their numbers. */
  readonly others: Iterable<Page>;
  readonly numbers: readonly number[];
  readonly pageCount: number;
}

interface WalSide {
  readonly wal: Wal;
  readonly indexFd: number;
  /** The last frame of each page, among the first `frames` of the WAL with this salt. */
  readonly frameOf: Map<number, number>;
  salt: string;
  frames: number;
}

/** A database that others may be reading, whose pages we read and commit by SQLite's own rules. */
export class LiveFile {
  pageSize = 4096;
  readonly #path: string;
  readonly #fd: number;
  #side: WalSide | undefined;
  /** Differs once anyone else has committed. */
  #version = "";

  constructor(path: string) {
    this.#path = path;
    this.#fd = openSync(path, "r+");
  }

  get isWal(): boolean {
    return this.#side !== undefined;
  }

  /** Has SQLite finish what a killed writer left. In WAL mode, our locks then keep its files in place. */
  async attach(): Promise<void> {
    const connection = connect(this.#path);
    try {
      await whenFree(this.#path, () => attempt(connection, "PRAGMA schema_version"));
      const header = readAt(this.#fd, 0, HEADER_BYTES);
      if (header.length === HEADER_BYTES) this.pageSize = pageSizeIn(header);
      if (isWalHeader(header)) await this.#joinWal();
    } finally {
      connection.close();
    }
    this.#version = this.#versionOf(await this.#index());
  }

  async pageCount(): Promise<number> {
    const index = await this.#index();
    return index?.frames ? index.pageCount : Math.floor(fstatSync(this.#fd).size / this.pageSize);
  }

  /** Runs reads of consecutive pages, and throws unless they show the database as we have last seen or left it. */
  async reading<T>(work: (read: (first: number, count: number) => Buffer) => T): Promise<T> {
    for (;;) {
      const index = await this.#index();
      this.#checkUnchanged(index);
      if (index) this.#learnFrames(index);
      const result = work((first, count) => this.#read(first, count));
      const after = await this.#index();
      this.#checkUnchanged(after);
      // Otherwise someone's checkpoint has reset the WAL meanwhile.
      if (after?.header === index?.header) return result;
    }
  }

  /** Outside WAL mode an idle connection has no lock, so one in another container does not show. */
  hasOtherConnections(): boolean {
    if (!this.#side) {
      return otherProcesses().some((pid) =>
        openFilesOf(pid).some(({ name, isDeleted }) => name === this.#path && !isDeleted),
      );
    }
    const { indexFd } = this.#side;
    if (!tryLock(indexFd, ...INDEX_IN_USE)) return true;
    tryLock(indexFd, ...INDEX_IN_USE, { shared: true });
    return false;
  }

  /** `prepare` runs under the lock, just before the first write. */
  async commit(commit: PageCommit, prepare: () => void): Promise<void> {
    const { first } = commit;
    const side = this.#side;
    if (!side || !first || !isWalHeader(first) || first.length !== this.pageSize)
      return this.#commitInPlace(commit, prepare);
    const { indexFd, wal } = side;
    await whenFree(this.#path, () => tryLock(indexFd, ...WRITER));
    try {
      const index = readIndex(indexFd);
      if (!index) throw this.#touched();
      this.#checkUnchanged(index);
      prepare();
      const files = { walFd: wal.fd, indexFd, pageSize: this.pageSize };
      commitToWal(files, index, commit.others, [1, first], commit.pageCount);
      this.#version = this.#versionOf(readIndex(indexFd));
    } finally {
      unlock(indexFd, ...WRITER);
    }
  }

  /** A long read holds it back, and the next one tries again. */
  checkpointIfDue(): void {
    const frames = this.#side && readIndex(this.#side.indexFd)?.frames;
    if (frames && frames >= CHECKPOINT.frames) this.#checkpoint(connect(this.#path));
  }

  close(): void {
    try {
      this.#leaveWal();
    } finally {
      closeSync(this.#fd);
    }
  }

  async #joinWal(): Promise<void> {
    const indexFd = openSync(`${this.#path}-shm`, "r+");
    const wal = new Wal(openSync(`${this.#path}-wal`, "r+"), this.pageSize);
    this.#side = { wal, indexFd, frameOf: new Map(), salt: "", frames: 0 };
    const shared = { shared: true };
    await whenFree(
      this.#path,
      () => tryLock(this.#fd, ...SHARED, shared) && tryLock(indexFd, ...INDEX_IN_USE, shared),
    );
    // The WAL may be new, and its name has to outlive a power cut.
    syncFolderSync(dirname(this.#path));
  }

  /** As the last connection's close does, this removes the WAL's files if nobody else has them open. */
  #leaveWal(): void {
    const side = this.#side;
    if (!side) return;
    const letGo = (): void => {
      unlock(this.#fd, ...SHARED);
      unlock(side.indexFd, ...INDEX_IN_USE);
    };
    try {
      if (this.#isInPlace) this.#checkpoint(connect(this.#path), letGo);
    } finally {
      letGo();
      this.#side = undefined;
      closeSync(side.indexFd);
      closeSync(side.wal.fd);
    }
  }

  #checkpoint(connection: Connection, beforeClose?: () => void): void {
    try {
      const waiting = `PRAGMA busy_timeout = ${CHECKPOINT.waitMs};`;
      attempt(connection, `${waiting} ${ON_ANY_SCHEMA} PRAGMA wal_checkpoint(TRUNCATE)`);
      beforeClose?.();
    } finally {
      connection.close();
    }
  }

  /** For a database that is not in WAL mode, or is leaving it. Readers wait, as for any writer in that mode. */
  async #commitInPlace(commit: PageCommit, prepare: () => void): Promise<void> {
    const { first, others, numbers, pageCount } = commit;
    const [path, fd, wasWal] = [this.#path, this.#fd, this.isWal];
    if (wasWal) {
      this.#checkUnchanged(await this.#index());
      if (this.hasOtherConnections()) {
        throw new StillOpenError(
          "STORE_OPEN",
          `The source has left WAL mode or changed its page size, which ${path} cannot do while it is open.`,
          { hint: "Close the connections that are reading it. Nothing was changed." },
        );
      }
      this.#leaveWal();
      this.#version = this.#versionOf(undefined);
    }
    try {
      await whenFree(
        path,
        () => tryLock(fd, ...RESERVED) && tryLock(fd, ...PENDING) && tryLock(fd, ...SHARED),
      );
      this.#checkUnchanged(undefined);
      if (sizeAt(`${path}-wal`) > 0) throw this.#touched();
      prepare();
      function* pages(): Generator<Page> {
        if (first) yield [1, first];
        yield* others;
      }
      const [oldPageSize, pageSize] = [this.pageSize, first?.length ?? this.pageSize];
      const rewrite = {
        numbers: [1, ...numbers],
        pages: pages(),
        oldPageSize,
        pageSize,
        pageCount,
      };
      commitWithJournal(path, fd, rewrite);
      this.pageSize = pageSize;
      this.#version = this.#versionOf(undefined);
    } finally {
      for (const [at, bytes] of [SHARED, PENDING, RESERVED]) unlock(fd, at, bytes);
    }
    if (first && isWalHeader(first)) await this.attach();
  }

  /** Undefined outside WAL mode. */
  async #index(): Promise<WalIndex | undefined> {
    const side = this.#side;
    return side && whenFree(this.#path, () => readIndex(side.indexFd));
  }

  #versionOf(index: WalIndex | undefined): string {
    if (index) return `commit ${commitsIn(index)}`;
    const { mtimeNs, size } = fstatSync(this.#fd, { bigint: true });
    return `${mtimeNs} ${size} ${readAt(this.#fd, 0, HEADER_BYTES).toString("hex")}`;
  }

  get #isInPlace(): boolean {
    const isAt = (path: string, fd: number): boolean =>
      statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(fd).ino;
    const side = this.#side;
    return (
      isAt(this.#path, this.#fd) &&
      (!side || (isAt(`${this.#path}-wal`, side.wal.fd) && isAt(`${this.#path}-shm`, side.indexFd)))
    );
  }

  #checkUnchanged(index: WalIndex | undefined): void {
    if (!this.#isInPlace || this.#versionOf(index) !== this.#version) throw this.#touched();
  }

  #touched(): StillOpenError {
    return new StillOpenError("CONFLICT", `Something else is writing to ${this.#path}.`, {
      hint: "Stop whatever writes to it. Programs that only read can stay.",
    });
  }

  #learnFrames({ salt, frames }: WalIndex): void {
    const side = this.#side as WalSide;
    if (salt !== side.salt || frames < side.frames) {
      side.frameOf.clear();
      Object.assign(side, { salt, frames: 0 });
    }
    while (side.frames < frames) side.frameOf.set(side.wal.pageOf(++side.frames), side.frames);
  }

  #read(first: number, count: number): Buffer {
    const images = Buffer.alloc(count * this.pageSize);
    readInto(this.#fd, (first - 1) * this.pageSize, images);
    for (let index = 0; index < count; index++) {
      const frame = this.#side?.frameOf.get(first + index);
      if (frame) this.#side?.wal.imageOf(frame).copy(images, index * this.pageSize);
    }
    return images;
  }
}
