import { closeSync, fstatSync, statSync } from "node:fs";
import { hostname } from "node:os";
import { dirname } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { locationGone, StillOpenError } from "@stillopen/core/internal";
import { openOrCreate } from "./files.js";
import { tryLock, unlock } from "./native.js";
import { readNote, writeNote } from "./note-file.js";

const HOLDER = `process ${process.pid} on ${hostname()}`;
/** Locks are mostly held for microseconds, which a timer would stretch to a millisecond. */
const EAGER_TRIES = 8;

/** A lock that the system releases when its holder dies. Each instance is a separate contender. */
export class FileLock {
  readonly #path: string;
  readonly #fd: number;
  readonly #inode: number;
  /** From then on the descriptor's number may be another file's. */
  #closed = false;

  constructor(path: string) {
    this.#path = path;
    this.#fd = openOrCreate(path);
    this.#inode = fstatSync(this.#fd).ino;
  }

  /** Open files follow a folder that is moved, and paths do not: work by both would mix two stores. */
  checkInPlace(): void {
    if (statSync(this.#path, { throwIfNoEntry: false })?.ino !== this.#inode)
      throw locationGone(dirname(dirname(this.#path)));
  }

  /** Polls, because the system's own wait cannot be cancelled and takes up a thread. */
  async take(timeoutMs: number): Promise<void> {
    this.checkInPlace();
    const deadline = performance.now() + timeoutMs;
    for (let tries = 0; !this.#tryLock(); tries++) {
      if (performance.now() > deadline) throw this.#timedOut(timeoutMs);
      await (tries < EAGER_TRIES ? setImmediate() : setTimeout(1));
    }
    try {
      writeNote(this.#fd, HOLDER);
    } catch {
      // The name only helps a waiter's message; a full disk must not keep the lock from working.
    }
  }

  /** For the moment when the process ends, and no event loop is left. It may give up. */
  takeBlocking(timeoutMs: number): void {
    const deadline = performance.now() + timeoutMs;
    const never = new Int32Array(new SharedArrayBuffer(4));
    while (!this.#tryLock() && performance.now() < deadline) Atomics.wait(never, 0, 0, 1);
  }

  release(): void {
    if (!this.#closed) unlock(this.#fd);
  }

  close(): void {
    this.#closed = true;
    closeSync(this.#fd);
  }

  #tryLock(): boolean {
    if (this.#closed) throw new StillOpenError("CLOSED", `The handle on ${this.#path} is closed.`);
    return tryLock(this.#fd);
  }

  #timedOut(timeoutMs: number): StillOpenError {
    const holder = readNote(this.#fd) ?? "another process";
    return new StillOpenError(
      "LOCKED",
      `Waited ${timeoutMs} ms for ${this.#path}: ${holder} holds it.`,
      {
        hint: "That process may be stopped or stuck. Resume it or end it; no commit is lost.",
        details: { holder },
      },
    );
  }
}

/** Whether someone holds the file exclusively. The probe is a moment's shared lock. */
export function isHeld(fd: number): boolean {
  const free = tryLock(fd, 0, 0, { shared: true });
  if (free) unlock(fd);
  return !free;
}
