import { closeSync, openSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { randomId } from "@stillopen/objects";
import { hasRoom, noRoom, readAt, roomAt, writeAt } from "@stillopen/source-kit/files";

const ROOM_STEP_BYTES = 8 * 2 ** 20;

/** A temporary file that has no name, so the system frees it however this process ends. The first write makes it. */
export class SpillFile {
  #fd: number | undefined;
  #size = 0;
  #allowedBytes = 0;

  /** The volume may be the app's, so the file grows only while it leaves room. */
  hasRoomFor(bytes: number): boolean {
    if (this.#size + bytes <= this.#allowedBytes) return true;
    const step = Math.max(bytes, ROOM_STEP_BYTES);
    if (!hasRoom(roomAt(tmpdir()), step, this.#size + step)) return false;
    this.#allowedBytes = this.#size + step;
    return true;
  }

  /** Returns where the bytes start. */
  append(bytes: Uint8Array): number {
    if (!this.hasRoomFor(bytes.length)) throw noScratchRoom();
    const offset = this.#size;
    this.overwrite(offset, bytes);
    this.#size += bytes.length;
    return offset;
  }

  overwrite(offset: number, bytes: Uint8Array): void {
    this.#fd ??= openNameless();
    writeAt(this.#fd, offset, bytes);
  }

  read(offset: number, length: number): Buffer {
    return readAt(this.#fd as number, offset, length);
  }

  /** Gives the space back. It can be written to again. */
  clear(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
    this.#size = 0;
    this.#allowedBytes = 0;
  }
}

export function noScratchRoom(): Error {
  return noRoom(`a database's pages in ${tmpdir()}`, "Set TMPDIR to a folder with room.");
}

function openNameless(): number {
  const path = join(tmpdir(), `stillopen-${randomId()}`);
  const fd = openSync(path, "wx+", 0o600);
  unlinkSync(path);
  return fd;
}
