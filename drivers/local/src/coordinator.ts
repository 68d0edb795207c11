import { closeSync, type FSWatcher, watch } from "node:fs";
import { join } from "node:path";
import type { Coordinator, Lease, LeaseHolder, Turn } from "@stillopen/core";
import { diskError, onDisk } from "./disk-error.js";
import { FileLock } from "./file-lock.js";
import { openIfPresent, openOrCreate, syncData, syncFolder } from "./files.js";
import { FileLeases } from "./leases.js";
import { readNote, writeNote } from "./note-file.js";
import { withReserve } from "./reserve.js";

/** Turns and leases are file locks, and each topic's hint is a small file. */
export class FileCoordinator implements Coordinator {
  readonly exclusiveTurns = true;
  readonly #folder: string;
  readonly #hints: string;
  readonly #leases: FileLeases;
  readonly #readers = new Map<string, number>();
  readonly #writers = new Map<string, number>();
  readonly #watchers = new Set<FSWatcher>();
  /** The topics whose files are known to outlive a power cut. */
  readonly #named = new Set<string>();
  #turn: FileLock | undefined;

  constructor(folder: string) {
    this.#folder = folder;
    this.#hints = join(folder, "hints");
    this.#leases = new FileLeases(folder);
  }

  async takeTurn(timeoutMs: number): Promise<Turn> {
    try {
      const lock = this.#turnLock();
      await lock.take(timeoutMs);
      return { end: () => lock.release() };
    } catch (error) {
      throw diskError(error, this.#folder);
    }
  }

  lastTurn(): number | undefined {
    try {
      return this.#turn?.lastHolding();
    } catch {
      // The caller looks at the log instead.
      return undefined;
    }
  }

  async acquire(name: string, info: string): Promise<Lease | undefined> {
    await onDisk(this.#folder, () => this.#turnLock().checkInPlace());
    return this.#leases.acquire(name, info);
  }

  holders(): Promise<readonly LeaseHolder[]> {
    return this.#leases.holders();
  }

  async post(topic: string, hint: string, options?: { durable?: boolean }): Promise<void> {
    try {
      const fd = withReserve(this.#folder, () => this.#writerOf(topic));
      withReserve(this.#folder, () => writeNote(fd, hint));
      if (!options?.durable) return;
      await syncData(fd);
      if (this.#named.has(topic)) return;
      await syncFolder(this.#hints);
      await syncFolder(this.#folder);
      this.#named.add(topic);
    } catch (error) {
      throw diskError(error, this.#hints);
    }
  }

  async peek(topic: string): Promise<string | undefined> {
    return this.peekNow(topic);
  }

  peekNow(topic: string): string | undefined {
    try {
      const fd = this.#readers.get(topic) ?? openIfPresent(join(this.#hints, topic), "r");
      if (fd === undefined) return undefined;
      this.#readers.set(topic, fd);
      return readNote(fd);
    } catch (error) {
      throw diskError(error, this.#hints);
    }
  }

  watch(topic: string, wake: () => void): () => void {
    try {
      this.#writerOf(topic);
      const watcher = watch(join(this.#hints, topic), { persistent: false }, () => wake());
      this.#watchers.add(watcher.on("error", () => watcher.close()));
      return () => watcher.close();
    } catch {
      // Systems allow few watches. Nothing depends on being woken.
      return () => {};
    }
  }

  close(): Promise<void> {
    return onDisk(this.#folder, async () => {
      for (const watcher of this.#watchers) watcher.close();
      for (const fds of [this.#readers, this.#writers]) {
        for (const fd of fds.values()) closeSync(fd);
        fds.clear();
      }
      this.#turn?.close();
      this.#turn = undefined;
      await this.#leases.close();
    });
  }

  #turnLock(): FileLock {
    this.#turn ??= new FileLock(join(this.#folder, "turn"));
    return this.#turn;
  }

  #writerOf(topic: string): number {
    const fd = this.#writers.get(topic) ?? openOrCreate(join(this.#hints, topic));
    this.#writers.set(topic, fd);
    return fd;
  }
}
