import type { BigIntStats } from "node:fs";
import { rename, rmdir, stat, unlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  type ListOptions,
  type ObjectInfo,
  type ObjectStore,
  type ReadOptions,
  type RequestOptions,
  throwIfAborted,
} from "@stillopen/core";
import { diskError, hasCode, ignoreAbsence, isDiskFull, onDisk } from "./disk-error.js";
import { createFromDraft, removeDeadDrafts } from "./drafts.js";
import { descriptors, makeFolder, syncFolder } from "./files.js";
import { checkNoBrokenLink, Listing, oneByOne } from "./listing.js";
import { drawOnReserve } from "./reserve.js";

const CREATE_TRIES = 100;
const LONG_FOLDER = 1000;

/** Objects as files under one folder. */
export class FileObjects implements ObjectStore {
  readonly keepsNoBytes = true;
  readonly #root: string;
  readonly #logFolder: string;
  /** Where listings have seen drafts. Looking changes nothing, so these wait for the next write. */
  readonly #littered = new Set<string>();
  /** Too long to read again at each delete. Listings still find their drafts. */
  readonly #long = new Set<string>();
  /** The path of the last object that was created since the last delete. */
  #newest: string | undefined;

  constructor(root: string, logFolder: string) {
    this.#root = root;
    this.#logFolder = logFolder;
  }

  create(
    name: string,
    bytes: Uint8Array,
    { signal }: RequestOptions,
  ): Promise<"created" | "exists"> {
    const path = join(this.#root, name);
    return onDisk(path, async () => {
      throwIfAborted(signal);
      await this.#clearLitter();
      const outcome = await this.#createInRoom(path, bytes);
      await this.#syncNearest(dirname(path));
      this.#newest = path;
      return outcome;
    });
  }

  read(name: string, { offset = 0, length, signal }: ReadOptions): Promise<Uint8Array | undefined> {
    const path = join(this.#root, name);
    return onDisk(path, async () => {
      throwIfAborted(signal);
      const file = await descriptors.open(path, "r").catch(ignoreAbsence);
      if (file === undefined) return undefined;
      try {
        const left = Math.max((await descriptors.stat(file)).size - offset, 0);
        const bytes = Buffer.allocUnsafe(Math.min(left, length ?? left));
        for (let done = 0; done < bytes.length; ) {
          const { bytesRead } = await descriptors.read(
            file,
            bytes,
            done,
            bytes.length - done,
            offset + done,
          );
          if (bytesRead === 0) return bytes.subarray(0, done);
          done += bytesRead;
        }
        return bytes;
      } finally {
        await descriptors.close(file);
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

  list(prefix: string, options: ListOptions): AsyncIterable<ObjectInfo> {
    return oneByOne(this.#batches(prefix, options));
  }

  async *#batches(prefix: string, options: ListOptions): AsyncGenerator<ObjectInfo[]> {
    throwIfAborted(options.signal);
    const onDraft = (folder: string): void => void this.#littered.add(folder);
    try {
      let count = 0;
      for await (const found of new Listing(this.#root, prefix, options, onDraft).batches()) {
        count += found.length;
        yield found;
      }
      if (count === 0) await checkNoBrokenLink(this.#root);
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
      await this.#clearLitter();
      const paths = names.map((name) => join(this.#root, name));
      for (const path of paths) await unlink(path).catch(ignoreAbsence);
      const replacement = paths.includes(this.#newest ?? "") ? undefined : this.#newest;
      this.#newest = undefined;
      for (const folder of new Set(paths.map(dirname))) {
        await this.#syncNearest(folder).catch(ignoreAbsence);
        // A note that has just been replaced leaves no empty folder, and that happens at every shipment.
        if (replacement && dirname(replacement) === folder) continue;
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

  /** Inode numbers are used again at once, so a time is part of it. */
  fingerprint(name: string): Promise<string> {
    const path = join(this.#root, name);
    return onDisk(path, async () => {
      const info = await stat(path, { bigint: true });
      // An object is never written again, but its change time moves with a chown or a chmod.
      const time = (await knowsBirthTimes(info)) ? info.birthtimeNs : info.mtimeNs;
      return `${info.ino}:${time}`;
    });
  }

  async #createInRoom(path: string, bytes: Uint8Array): Promise<"created" | "exists"> {
    for (;;) {
      try {
        return await createWithFolder(path, bytes);
      } catch (error) {
        if (!isDiskFull(error)) throw error;
        if (await stat(path).catch(() => {})) return "exists";
        if (drawOnReserve(this.#logFolder, error)) continue;
        await this.#tidy(dirname(path)).catch(() => {});
        throw error;
      }
    }
  }

  async #clearLitter(): Promise<void> {
    for (const folder of this.#littered) {
      this.#littered.delete(folder);
      await removeDeadDrafts(folder).catch(() => {});
    }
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
    if (!this.#long.has(folder) && (await removeDeadDrafts(folder)) > LONG_FOLDER)
      this.#long.add(folder);
    for (let each = folder; each.length > this.#root.length; each = dirname(each))
      await rmdir(each);
  }
}

/** Where the system has no statx, Node gives every file's change time as its birth time. */
async function knowsBirthTimes(file: BigIntStats): Promise<boolean> {
  const others = ["/", "/proc", "/dev"].map((path) =>
    stat(path, { bigint: true }).catch(() => file),
  );
  return [file, ...(await Promise.all(others))].some((each) => each.birthtimeNs !== each.ctimeNs);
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
