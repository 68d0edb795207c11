import { rmSync } from "node:fs";
import { roomAt, sizeAt, withNewFile, writeAt } from "@stillopen/source-kit/files";
import type { Layout } from "../layout.js";

/** For SQLite's -shm, and for a command's leases, notes and events. */
const SMALL_FILES_BYTES = 256 * 2 ** 10;

/** What a command needs on the volume: it writes the state file anew beside the old one. */
export function workingBytes(layout: Layout): number {
  return sizeAt(layout.state) + SMALL_FILES_BYTES;
}

export function isShortOfRoom(layout: Layout): boolean {
  return roomAt(layout.folder).freeBytes < workingBytes(layout);
}

/** Sets room aside while there is plenty, so that commands still work once the volume is full. */
export function fillReserve(layout: Layout): void {
  const wanted = workingBytes(layout);
  if (sizeAt(layout.reserve) >= wanted - SMALL_FILES_BYTES / 4) return;
  if (roomAt(layout.folder).freeBytes < 4 * wanted) return;
  withNewFile(layout.reserve, (fd) => writeAt(fd, 0, Buffer.alloc(wanted)));
}

/** Gives back all that is only kept in case it is wanted. */
export function releaseReserve(layout: Layout): void {
  for (const path of [layout.reserve, layout.unsoundFile]) rmSync(path, { force: true });
}
