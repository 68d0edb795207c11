import { open, readdir, rename, rmdir, stat, unlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  type ObjectInfo,
  type ObjectStore,
  type ReadOptions,
  type RequestOptions,
  throwIfAborted,
} from "@stillopen/core";
import { diskError, hasCode, ignoreAbsence, onDisk } from "./disk-error.js";
import { createFromDraft, removeDeadDrafts } from "./drafts.js";
import { makeFolder, syncFolder } from "./files.js";

const CREATE_TRIES = 100;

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
    return onDisk(path, async () => {
      throwIfAborted(signal);
      const outcome = await createWithFolder(path, bytes);
      await this.#syncNearest(dirname(path));
      return outcome;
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
      for (const folder of new Set(paths.map(dirname))) {
        await this.#syncNearest(folder).catch(ignoreAbsence);
        // It only frees space, and mostly stops at a folder that is not empty.
        await this.#tidy(folder).catch(() => {});
      }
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

  /** A folder may have been emptied and removed meanwhile. Then its removal is what has to last. */
  async #syncNearest(folder: string): Promise<void> {
    try {
      await syncFolder(folder);
    } catch (error) {
      if (folder.length <= this.#root.length || !hasCode(error, "ENOENT")) throw error;
      await this.#syncNearest(dirname(folder));
    }
  }

  /** Each backup has a folder, and every listing would go on walking those of the pruned ones. */
  async #tidy(folder: string): Promise<void> {
    await removeDeadDrafts(folder);
    for (let each = folder; each.length > this.#root.length; each = dirname(each))
      await rmdir(each);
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

/** A delete can take the folder away until the draft is in it. */
async function createWithFolder(path: string, bytes: Uint8Array): Promise<"created" | "exists"> {
  for (let tries = 1; ; tries++) {
    try {
      await makeFolder(dirname(path));
      return await createFromDraft(path, bytes);
    } catch (error) {
      // A recursive mkdir says ENOTDIR of a parent that vanishes under it.
      const vanished = hasCode(error, "ENOENT") || hasCode(error, "ENOTDIR");
      if (!vanished || tries === CREATE_TRIES) throw error;
    }
  }
}
