// The locks that say "a connection has this database open", taken without a connection. Opening one
// can rebuild the wal-index under the write lock, and closing one can lock the whole database. Either
// would fail an app that has no busy timeout.
import { fdatasyncSync, fstatSync, ftruncateSync, rmSync } from "node:fs";
import { ifPresent, tryLock, unlock, withFile } from "@stillopen/source-kit/files";
import type { DatabaseFile } from "./database-file.js";

const PENDING = { at: 2 ** 30, bytes: 1 };
const SHARED = { at: 2 ** 30 + 2, bytes: 510 };
/** Any part of that keeps an exclusive lock out. Followers leave its first byte to connections. */
const OUR_SHARE = { at: SHARED.at + 1, bytes: SHARED.bytes - 1 };
/** Shared by all who use the index. While it is held exclusively, others wait and do not fail. */
const INDEX_IN_USE = 128;

/** Keeps the app's last close from removing a WAL that we have not copied. False if it is locked. */
export function keepWalFiles({ fd }: DatabaseFile): boolean {
  const share = ({ at, bytes }: typeof SHARED): boolean => tryLock(fd, at, bytes, { shared: true });
  if (share(PENDING) && share(OUR_SHARE)) return true;
  // Whoever has it locked may be waiting for the rest.
  unlock(fd, PENDING.at, PENDING.bytes);
  return false;
}

export function letWalFilesGo({ fd }: DatabaseFile): void {
  for (const { at, bytes } of [SHARED, PENDING]) unlock(fd, at, bytes);
}

/**
 * Whether a connection, in whatever container, shares the database. If none does, one that opens it in
 * these microseconds meets our lock. Node has no call that tests a lock without taking it.
 */
export function hasConnection({ fd }: DatabaseFile): boolean {
  const isFree = (options?: { shared: boolean }): boolean => {
    const isTaken = tryLock(fd, SHARED.at, 1, options);
    if (isTaken) unlock(fd, SHARED.at, 1);
    return isTaken;
  };
  return !isFree() && isFree({ shared: true });
}

/** Only before this process has the index open, since it closes a descriptor of that. */
export function isIndexInUse({ path }: DatabaseFile): boolean {
  const isInUse = (fd: number): boolean => !tryLock(fd, INDEX_IN_USE, 1);
  return ifPresent(() => withFile(`${path}-shm`, "r+", isInUse)) ?? false;
}

/** Our use of the wal-index. Without it, each first connection of the app would build that anew. */
export class Presence {
  readonly #file: DatabaseFile;
  readonly #indexFd: number;
  readonly #walFd: number;
  #hasJoined = false;

  constructor(file: DatabaseFile, indexFd: number, walFd: number) {
    this.#file = file;
    this.#indexFd = indexFd;
    this.#walFd = walFd;
  }

  /** False if it has to be tried again. An index that nobody was using may be stale, and is wiped. */
  join(): boolean {
    const wipe = (): void => ftruncateSync(this.#indexFd, 0);
    if (this.#hasJoined || this.#ifAlone(wipe)) return true;
    if (!this.#share()) return false;
    // Whoever was in the way may have been killed before it wiped the index.
    this.#ifAlone(wipe);
    return true;
  }

  leave(): void {
    if (this.#hasJoined) unlock(this.#indexFd, INDEX_IN_USE, 1);
    this.#hasJoined = false;
  }

  /** Whether every connection has closed, in whatever container. */
  get isAlone(): boolean {
    return this.#hasJoined && this.#ifAlone(() => {});
  }

  /** As the app's last close would have. `isSpent` has to confirm that the file has every frame. */
  emptyWal(isSpent: () => boolean): void {
    if (!this.#hasJoined || !isSpent()) return;
    // An app's checkpoint may not have synced.
    const { modifiedAt } = this.#file;
    fdatasyncSync(this.#file.fd);
    this.#ifAlone(() => {
      if (!isSpent() || this.#file.modifiedAt !== modifiedAt) return;
      ftruncateSync(this.#indexFd, 0);
      ftruncateSync(this.#walFd, 0);
    });
  }

  /** Removes an empty WAL and its index, unless anyone else has the database open. */
  removeFiles(): void {
    const { fd, path } = this.#file;
    if (!tryLock(fd, SHARED.at, SHARED.bytes)) return;
    try {
      if (!this.#file.isInPlace || !this.#file.isWalInPlace || fstatSync(this.#walFd).size > 0)
        return;
      for (const companion of ["-shm", "-wal"]) rmSync(path + companion);
    } finally {
      letWalFilesGo(this.#file);
    }
  }

  #ifAlone(work: () => void): boolean {
    if (!tryLock(this.#indexFd, INDEX_IN_USE, 1)) return false;
    try {
      work();
    } finally {
      this.#share();
    }
    return true;
  }

  #share(): boolean {
    this.#hasJoined = tryLock(this.#indexFd, INDEX_IN_USE, 1, { shared: true });
    return this.#hasJoined;
  }
}
