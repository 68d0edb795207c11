import { type BigIntStats, statfsSync, statSync } from "node:fs";
import { visible } from "@stillopen/source-kit/files";
import { syncFileSystem } from "../file-system.js";

/** By then Linux has written back a page that was changed. */
const WRITTEN_BACK_MS = 40_000;
/** A file's times can lag behind the clock by a tick of the kernel's. */
export const TICK_MS = 20;
/** Once this much has been read twice, one sync is cheaper than going on so. */
const WORTH_A_SYNC_BYTES = 16 * 2 ** 20;
/** Opening and checking a file costs about as much as reading this much of it. */
const BYTES_PER_FILE = 16 * 1024;
/** ext4, XFS, Btrfs, overlay, F2FS and bcachefs, where a sync leaves every mapped page read-only. */
const SYNCED_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x794c7630, 0xf2f52010, 0xca451a4e];

/**
 * Knows which files cannot change unseen. A write through a memory map moves a file's times only if it is the
 * first to its page since that was written back. So the times vouch for a file only once all of it has been.
 */
export class WriteBack {
  readonly #top: string;
  /** The last sync that has ended. */
  #synced: { readonly device: bigint; readonly startedAt: number } | undefined;
  #triedAt = 0;
  #doubtfulBytes = 0;

  constructor(top: string) {
    this.#top = top;
  }

  /** Whether every change from now on will move the file's times. */
  isDone({ ctimeMs, dev }: BigIntStats): boolean {
    const syncedAt = this.#synced?.device === dev ? this.#synced.startedAt : 0;
    return Number(ctimeMs) < Math.max(Date.now() - WRITTEN_BACK_MS, syncedAt - TICK_MS);
  }

  /** For a file that has to be read twice. After many, the tree's file system is synced in the background. */
  hasten({ size }: BigIntStats): void {
    const [top, startedAt] = [this.#top, Date.now()];
    this.#doubtfulBytes += Number(size) + BYTES_PER_FILE;
    // No more often than the kernel does it anyway.
    if (this.#doubtfulBytes < WORTH_A_SYNC_BYTES || startedAt - this.#triedAt < WRITTEN_BACK_MS)
      return;
    [this.#triedAt, this.#doubtfulBytes] = [startedAt, 0];
    const device = visible(() => statSync(top, { bigint: true }).dev);
    const type = visible(() => statfsSync(top).type) ?? 0;
    if (device === undefined || !SYNCED_FILE_SYSTEMS.includes(type)) return;
    void syncFileSystem(top).then((isSynced) => {
      if (isSynced) this.#synced = { device, startedAt };
    });
  }
}
