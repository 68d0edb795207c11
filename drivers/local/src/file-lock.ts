import { randomInt } from "node:crypto";
import { closeSync, fstatSync, ftruncateSync, readSync, statSync } from "node:fs";
import { hostname } from "node:os";
import { dirname } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { locationGone, StillOpenError } from "@stillopen/core/internal";
import { openOrCreate, writeAt } from "./files.js";
import { tryLock, unlock } from "./native.js";
import { LENGTH_AT, noteOf, readNote } from "./note-file.js";

const HOLDER = noteOf(`process ${process.pid} on ${hostname()}`);
/** Locks are mostly held for microseconds, which a timer would stretch to a millisecond. */
const EAGER_TRIES = 8;

// A holder's name is a note at the start of the file. On leaving, it writes a serial number over that, with
// zero where a note has its length. Format 1's release writes only the name, so its turns show too.
const SERIAL = { low: 0, high: LENGTH_AT + 2, bytes: LENGTH_AT + 4, limit: 2 ** 48 - 1 };
const leaving = Buffer.alloc(SERIAL.bytes);
const seen = Buffer.alloc(SERIAL.bytes);

/** A lock that the system releases when its holder dies. Each instance is a separate contender. */
export class FileLock {
  readonly #path: string;
  readonly #fd: number;
  readonly #inode: number;
  /** From then on the descriptor's number may be another file's. */
  #closed = false;
  /** Starts at random, so that no two holders leave the same one. */
  #serial = randomInt(SERIAL.limit);
  #isHeld = false;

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
    this.#isHeld = true;
    try {
      this.#sign();
    } catch (error) {
      this.release();
      throw error;
    }
  }

  /** Stands for the last time that anyone held it. Undefined while someone does, or after a holder has died. */
  lastHolding(): number | undefined {
    if (this.#isHeld || this.#closed) return undefined;
    const size = readSync(this.#fd, seen, 0, SERIAL.bytes, 0);
    if (size < SERIAL.bytes || seen.readUInt16BE(LENGTH_AT) !== 0) return undefined;
    return seen.readUInt16BE(SERIAL.high) * 2 ** 32 + seen.readUInt32BE(SERIAL.low);
  }

  /** For the moment when the process ends, and no event loop is left. It may give up. */
  takeBlocking(timeoutMs: number): void {
    const deadline = performance.now() + timeoutMs;
    const never = new Int32Array(new SharedArrayBuffer(4));
    while (!this.#tryLock() && performance.now() < deadline) Atomics.wait(never, 0, 0, 1);
  }

  release(): void {
    if (this.#closed) return;
    if (this.#isHeld) this.#signOff();
    this.#isHeld = false;
    unlock(this.#fd);
  }

  /** For another thread, which may `unlock` it. Say so with `wasUnlocked`, before `release`. */
  get fd(): number {
    return this.#fd;
  }

  /** Someone else may hold it by now, whose name has to stay. */
  wasUnlocked(): void {
    this.#isHeld = false;
  }

  close(): void {
    this.#closed = true;
    closeSync(this.#fd);
  }

  #sign(): void {
    try {
      writeAt(this.#fd, 0, HOLDER);
    } catch {
      // A full disk must not keep the lock from working, but the last serial must not stand.
      ftruncateSync(this.#fd);
    }
  }

  #signOff(): void {
    this.#serial = (this.#serial + 1) % SERIAL.limit;
    leaving.writeUInt32BE(this.#serial % 2 ** 32, SERIAL.low);
    leaving.writeUInt16BE(Math.floor(this.#serial / 2 ** 32), SERIAL.high);
    try {
      writeAt(this.#fd, 0, leaving);
    } catch {
      // Without a serial, readers look at the log itself.
    }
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
