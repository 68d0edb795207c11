import { randomUUID } from "node:crypto";
import { link, open, readdir, rename, rm, stat, unlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  type ObjectInfo,
  type ObjectStore,
  type ReadOptions,
  type RequestOptions,
  throwIfAborted,
} from "@stillopen/core";
import { diskError, hasCode, ignoreAbsence, onDisk } from "./disk-error.js";
import { makeFolder, OWNER_FILE, syncFolder } from "./files.js";

/** Objects as files under one folder. */
export class FileObjects implements ObjectStore {
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
  }

  create(
    name: string,
    bytes: Uint8Array,
    { signal }: RequestOptions,
  ): Promise<"created" | "exists"> {
    const path = join(this.#root, name);
    const folder = dirname(path);
    return onDisk(path, async () => {
      throwIfAborted(signal);
      await makeFolder(folder);
      const draft = join(folder, `.draft-${randomUUID()}`);
      try {
        await writeFile(draft, bytes, { mode: OWNER_FILE, flush: true });
        // Unlike a rename, a link never replaces what is there.
        await link(draft, path);
        return "created";
      } catch (error) {
        if (hasCode(error, "EEXIST")) return "exists";
        throw error;
      } finally {
        await rm(draft, { force: true });
        await syncFolder(folder);
      }
    });
  }

  read(name: string, { offset = 0, length, signal }: ReadOptions): Promise<Uint8Array | undefined> {
    const path = join(this.#root, name);
    return onDisk(path, async () => {
      throwIfAborted(signal);
      const file = await open(path, "r").catch(ignoreAbsence);
      if (!file) return undefined;
      try {
        const left = Math.max((await file.stat()).size - offset, 0);
        const bytes = Buffer.allocUnsafe(Math.min(left, length ?? left));
        for (let done = 0; done < bytes.length; ) {
          const { bytesRead } = await file.read(bytes, done, bytes.length - done, offset + done);
          if (bytesRead === 0) return bytes.subarray(0, done);
          done += bytesRead;
        }
        return bytes;
      } finally {
        await file.close();
      }
    });
  }

  stat(name: string, { signal }: RequestOptions): Promise<{ size: number } | undefined> {
    const path = join(this.#root, name);
    return onDisk(path, async () => {
      throwIfAborted(signal);
      const info = await stat(path).catch(ignoreAbsence);
      return info?.isFile() ? { size: info.size } : undefined;
    });
  }

  async *list(prefix: string, { signal }: RequestOptions): AsyncGenerator<ObjectInfo> {
    throwIfAborted(signal);
    try {
      yield* this.#walk(prefix.slice(0, prefix.lastIndexOf("/") + 1), prefix);
    } catch (error) {
      // An object has nothing under it.
      if (hasCode(error, "ENOTDIR") && (await stat(this.#root).catch(() => {}))?.isDirectory())
        return;
      throw diskError(error, join(this.#root, prefix));
    }
  }

  delete(names: readonly string[], { signal }: RequestOptions): Promise<void> {
    return onDisk(this.#root, async () => {
      throwIfAborted(signal);
      const paths = names.map((name) => join(this.#root, name));
      for (const path of paths) await unlink(path).catch(ignoreAbsence);
      for (const folder of new Set(paths.map(dirname)))
        await syncFolder(folder).catch(ignoreAbsence);
    });
  }

  move(from: string, to: string): Promise<void> {
    const [source, target] = [join(this.#root, from), join(this.#root, to)];
    return onDisk(source, async () => {
      await makeFolder(dirname(target));
      await rename(source, target);
      await syncFolder(dirname(target));
      await syncFolder(dirname(source));
    });
  }

  /** Inode numbers are used again at once, so the time of birth is part of it. */
  fingerprint(name: string): Promise<string> {
    const path = join(this.#root, name);
    return onDisk(path, async () => {
      const { ino, birthtimeNs } = await stat(path, { bigint: true });
      return `${ino}:${birthtimeNs}`;
    });
  }

  async *#walk(folder: string, prefix: string): AsyncGenerator<ObjectInfo> {
    for (const entry of (await readdir(join(this.#root, folder)).catch(ignoreAbsence)) ?? []) {
      const name = folder + entry;
      // Drafts start with a dot, and a volume's root has a folder that only root may read.
      if (entry.startsWith(".") || name === "lost+found" || !name.startsWith(prefix)) continue;
      const info = await stat(join(this.#root, name)).catch(ignoreAbsence);
      if (info?.isDirectory()) yield* this.#walk(`${name}/`, prefix);
      else if (info) yield { name, size: info.size };
    }
  }
}
