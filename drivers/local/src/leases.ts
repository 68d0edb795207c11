import { closeSync, ftruncateSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Lease, LeaseHolder } from "@stillopen/core";
import { tryLock, unlock } from "fs-native-extensions";
import { onDisk } from "./disk-error.js";
import { isHeld } from "./file-lock.js";
import { namesIn, openIfPresent, openOrCreate } from "./files.js";
import { readNote, writeNote } from "./note-file.js";

const TRIES_PAST_PROBES = 100;

/** A lease is an exclusive lock on a file. The files stay, since removing one would race with a taker. */
export class FileLeases {
  readonly #folder: string;
  readonly #held = new Set<Lease>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  acquire(name: string, info: string): Promise<Lease | undefined> {
    const path = join(this.#folder, name);
    return onDisk(path, async () => {
      const fd = openOrCreate(path);
      let lease: Lease | undefined;
      try {
        if (!(await lockPastProbes(fd))) return undefined;
        writeNote(fd, info);
        lease = this.#leaseOn(fd, path);
        return lease;
      } finally {
        if (!lease) closeSync(fd);
      }
    });
  }

  holders(): Promise<LeaseHolder[]> {
    return onDisk(this.#folder, () =>
      namesIn(this.#folder).flatMap((name) => {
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
      announce: (info) => onDisk(path, () => void (this.#held.has(lease) && writeNote(fd, info))),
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
