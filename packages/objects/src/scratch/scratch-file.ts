import { type FileHandle, open, statfs, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  type Driver,
  messageOf,
  type ObjectStore,
  type ReadOptions,
  StillOpenError,
} from "@stillopen/core/internal";
import { randomId } from "../random-id.js";

/** Most jobs need no more, and so work where no temporary folder is writable. */
const IN_MEMORY_BYTES = 2 ** 20;

/**
 * Objects in one temporary file that has no name, so that the system frees it however this process
 * ends. The first few stay in memory. It only grows.
 */
export class ScratchFile implements ObjectStore {
  readonly driver: Driver = {
    location: `scratch space in ${tmpdir()}`,
    remote: false,
    objects: this,
  };
  readonly #limitBytes: number;
  readonly #extents = new Map<string, { start: number; size: number; kept?: Buffer }>();
  #file: Promise<FileHandle> | undefined;
  #size = 0;
  #closed = false;

  constructor(limitBytes: number) {
    this.#limitBytes = limitBytes;
  }

  async create(name: string, bytes: Uint8Array): Promise<"created"> {
    const start = this.#size;
    this.#size += bytes.length;
    if (this.#size > this.#limitBytes) {
      throw new StillOpenError(
        "LIMIT_EXCEEDED",
        `More than ${this.#limitBytes} bytes of ${this.driver.location} are needed.`,
        {
          hint: "Raise scratchBytes (--scratch-limit).",
        },
      );
    }
    if (this.#size <= IN_MEMORY_BYTES) {
      this.#extents.set(name, { start, size: bytes.length, kept: Buffer.from(bytes) });
      return "created";
    }
    await this.#use(async (file) => {
      // The app may need that volume too.
      const { bsize, blocks, bavail } = await statfs(tmpdir());
      if (blocks > 0 && this.#size > bavail * bsize - bytes.length)
        throw Object.assign(new Error("it would take over half of the free space"), {
          code: "ENOSPC",
        });
      for (let done = 0; done < bytes.length; ) {
        done += (await file.write(bytes, done, bytes.length - done, start + done)).bytesWritten;
      }
    });
    this.#extents.set(name, { start, size: bytes.length });
    return "created";
  }

  async read(name: string, { offset = 0, length }: ReadOptions): Promise<Uint8Array | undefined> {
    const extent = this.#extents.get(name);
    if (!extent) return undefined;
    const size = Math.max(Math.min(extent.size - offset, length ?? extent.size), 0);
    if (extent.kept) return extent.kept.subarray(offset, offset + size);
    const bytes = Buffer.allocUnsafe(size);
    const { bytesRead } = await this.#use((file) =>
      file.read(bytes, 0, bytes.length, extent.start + offset),
    );
    return bytes.subarray(0, bytesRead);
  }

  async stat(name: string): Promise<{ size: number } | undefined> {
    return this.#extents.get(name);
  }

  async *list(prefix: string): AsyncGenerator<{ name: string; size: number }> {
    for (const [name, { size }] of this.#extents) if (name.startsWith(prefix)) yield { name, size };
  }

  async delete(names: readonly string[]): Promise<void> {
    for (const name of names) this.#extents.delete(name);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await (await this.#file?.catch(() => undefined))?.close();
  }

  async #use<T>(work: (file: FileHandle) => Promise<T>): Promise<T> {
    if (this.#closed) throw new StillOpenError("CLOSED", "The handle is closed.");
    try {
      this.#file ??= openNameless();
      return await work(await this.#file);
    } catch (error) {
      const code = Reflect.get(Object(error), "code") === "ENOSPC" ? "DISK_FULL" : "STORAGE_FAILED";
      throw new StillOpenError(code, `Cannot use ${this.driver.location}: ${messageOf(error)}`, {
        cause: error,
        hint: "Set TMPDIR to a folder with room.",
      });
    }
  }
}

async function openNameless(): Promise<FileHandle> {
  const path = join(tmpdir(), `stillopen-${randomId()}`);
  const file = await open(path, "wx+", 0o600);
  await unlink(path);
  return file;
}
