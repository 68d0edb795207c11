import { closeSync, fdatasyncSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { byteString } from "@stillopen/core/internal";
import {
  createFile,
  createFolder,
  hasRoom,
  noRoom,
  roomAt,
  syncFolderSync,
  writeAt,
} from "@stillopen/source-kit/files";
import { blockAddress, entryAddress } from "../records.js";
import {
  type Extent,
  type Heading,
  type Spool,
  type SpooledChange,
  writeChanges,
} from "../spool.js";
import { type Inventory, recordOf, summariesOf } from "./inventory.js";

const ROOM_STEP_BYTES = 2 ** 20;

/** The next commit's file, which gets blocks as they are found. A block that is read twice counts as it was last. */
export class Draft {
  readonly #spool: Spool;
  readonly #path: string;
  readonly #extents = new Map<string, Extent>();
  #fd: number | undefined;
  #bytes = 0;
  #roomUntil = 0;

  constructor(spool: Spool) {
    this.#spool = spool;
    this.#path = join(spool.folder, "draft");
  }

  add(address: Buffer, block: Buffer): void {
    const fd = this.#open();
    if (this.#bytes + block.length > this.#roomUntil) {
      this.#roomUntil += ROOM_STEP_BYTES;
      if (!hasRoom(roomAt(this.#path), ROOM_STEP_BYTES, this.#roomUntil))
        throw noRoom(`the files that have changed, in ${this.#spool.folder}`);
    }
    writeAt(fd, this.#bytes, block);
    this.#extents.set(byteString(address), { offset: this.#bytes, length: block.length });
    this.#bytes += block.length;
  }

  /** What leads from the inventory as it was saved to the inventory as it is. */
  changesOf(inventory: Inventory): SpooledChange[] {
    const changes: SpooledChange[] = [];
    for (const [path, old] of inventory.unsaved) {
      const item = inventory.get(path);
      if (old?.value === item?.value) continue;
      changes.push({ key: entryAddress(path), before: recordOf(old), after: recordOf(item) });
      const [before, after] = [summariesOf(old), summariesOf(item)];
      for (let number = 0; number < Math.max(before.length, after.length); number++) {
        const [key, summary] = [blockAddress(path, number), after[number]];
        if (summary?.hash === before[number]?.hash) continue;
        const extent = summary && {
          ...(this.#extents.get(byteString(key)) as Extent),
          term: summary.term,
        };
        changes.push({ key, before: before[number]?.term, after: extent });
      }
    }
    return changes;
  }

  /** Puts the commit in the spool. It counts once the inventory is saved at its position. */
  finish(heading: Heading, changes: readonly SpooledChange[]): void {
    const fd = this.#open();
    writeChanges(fd, this.#bytes, heading, changes);
    fdatasyncSync(fd);
    renameSync(this.#path, this.#spool.fileOf(heading.position));
    syncFolderSync(this.#spool.folder);
  }

  close(): void {
    if (this.#fd === undefined) return;
    closeSync(this.#fd);
    rmSync(this.#path, { force: true });
  }

  #open(): number {
    if (this.#fd !== undefined) return this.#fd;
    createFolder(this.#spool.folder);
    rmSync(this.#path, { force: true });
    this.#fd = createFile(this.#path);
    return this.#fd;
  }
}
