import { closeSync, ftruncateSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Lease, LeaseHolder } from "@stillopen/core";
import { isDiskFull, onDisk } from "./disk-error.js";
import { isHeld } from "./file-lock.js";
import { filesIn, openIfPresent, openOrCreate } from "./files.js";
import { tryLock, unlock } from "./native.js";
import { readNote, writeNote } from "./note-file.js";
import { withReserve } from "./reserve.js";

const TRIES_PAST_PROBES = 100;
const NAME = /^[a-z0-9-]{1,64}$/;

/** A lease is an exclusive lock on a file. The files stay, since removing one would race with a taker. */
export class FileLeases {
  readonly #logFolder: string;
  readonly #folder: string;
  readonly #held = new Set<Lease>();

  constructor(logFolder: string) {
    this.#logFolder = logFolder;
    this.#folder = join(logFolder, "leases");
  }

  acquire(name: string, info: string): Promise<Lease | undefined> {
    const path = join(this.#folder, name);
    return onDisk(path, async () => {
      const fd = withReserve(this.#logFolder, () => openOrCreate(path));
      let lease: Lease | undefined;
      try {
        if (!(await lockPastProbes(fd))) return undefined;
        try {
          writeNote(fd, info);
        } catch (error) {
          // The lock is the lease. Without it, nothing could open a store to free its space.
          if (!isDiskFull(error)) throw error;
          ftruncateSync(fd);
        }
        lease = this.#leaseOn(fd, path);
        return lease;
      } finally {
        if (!lease) closeSync(fd);
      }
    });
  }

  holders(): Promise<LeaseHolder[]> {
    return onDisk(this.#folder, () =>
      filesIn(this.#folder).flatMap((name) => {
        if (!NAME.test(name)) return [];
        const fd = openIfPresent(join(this.#folder, name), "r");
        if (fd === undefined) return [];
        try {
          return isHeld(fd) ? [{ name, info: readNote(fd) ?? "" }] : [];
        } finally {
          closeSync(fd);
        }
      }),
    );
  }

  async close(): Promise<void> {
    for (const lease of this.#held) await lease.release();
  }

  #leaseOn(fd: number, path: string): Lease {
    const lease: Lease = {
      announce: (info) =>
        onDisk(path, () => {
          if (this.#held.has(lease)) withReserve(this.#logFolder, () => writeNote(fd, info));
        }),
      release: () =>
        onDisk(path, () => {
          if (!this.#held.delete(lease)) return;
          try {
            ftruncateSync(fd);
          } finally {
            // A child that is being spawned shares the descriptor for a moment, and so the lock.
            unlock(fd);
            closeSync(fd);
          }
        }),
    };
    this.#held.add(lease);
    return lease;
  }
}

/** Another process's probe also makes the lock fail, but only for a moment. */
async function lockPastProbes(fd: number): Promise<boolean> {
  for (let tries = 0; tries < TRIES_PAST_PROBES; tries++) {
    if (tryLock(fd)) return true;
    if (isHeld(fd)) return false;
    await setTimeout(1);
  }
  return false;
}
