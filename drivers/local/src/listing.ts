import { type Dirent, readdir as readdirWithCallback, stat as statWithCallback } from "node:fs";
import { lstat, opendir, readlink, realpath } from "node:fs/promises";
import { basename, dirname, join, resolve, sep } from "node:path";
import { promisify } from "node:util";
import { type ListOptions, type ObjectInfo, StillOpenError, throwIfAborted } from "@stillopen/core";
import { hasCode, ignoreAbsence } from "./disk-error.js";
import { DRAFT } from "./ownership.js";

/** A folder of someone else's, and links that lead nowhere. */
const CLOSED_TO_US = ["EACCES", "ELOOP", "ENOTDIR"] as const;
/** Has an id or a number in it. Our other folders are listed by their own names. */
const LOOKS_LIKE_OURS = /[0-9a-f]{15}/;
/** Entries that are looked at side by side. */
const BATCH = 2048;
/** Each wait for the thread pool costs more than a small folder's read. */
const PARALLEL_FOLDERS = 128;
/** These take far less CPU than those in fs/promises. */
const stat = promisify(statWithCallback);
const readdir = promisify(readdirWithCallback);

/** One listing of the files under a folder. */
export class Listing {
  readonly #root: string;
  readonly #prefix: string;
  readonly #options: ListOptions;
  readonly #onDraft: (folder: string) => void;

  /** `onDraft` is told of each folder in which an unfinished write is seen. */
  constructor(
    root: string,
    prefix: string,
    options: ListOptions,
    onDraft: (folder: string) => void,
  ) {
    this.#root = root;
    this.#prefix = prefix;
    this.#options = options;
    this.#onDraft = onDraft;
  }

  batches(): AsyncGenerator<ObjectInfo[]> {
    return this.#walk(this.#prefix.slice(0, this.#prefix.lastIndexOf("/") + 1));
  }

  async *#walk(folder: string): AsyncGenerator<ObjectInfo[]> {
    const { after, namesOnly, signal, onProgress } = this.#options;
    const path = join(this.#root, folder);
    // What an entry's own name has to start with, and what a file's must not sort before.
    const start = this.#prefix.slice(folder.length);
    const bound = this.#prefix + (after ?? "");
    const least = bound.startsWith(folder) ? bound.slice(folder.length) : "";
    for await (const entries of entriesOf(path, after !== undefined)) {
      throwIfAborted(signal);
      onProgress?.();
      const files: string[] = [];
      const others: Dirent[] = [];
      for (const entry of entries) {
        // Drafts start with a dot, and a volume's root has a folder that only root may read.
        if (entry.name.startsWith(".")) {
          if (DRAFT.test(entry.name)) this.#onDraft(path);
          continue;
        }
        if (!entry.name.startsWith(start) || (folder === "" && entry.name === "lost+found"))
          continue;
        if (!entry.isFile()) others.push(entry);
        // With `+`, a name would keep its two halves in memory beside the whole.
        else if (entry.name >= least) files.push([folder, entry.name].join(""));
      }
      yield namesOnly
        ? files.map((name) => ({ name, size: Number.NaN }))
        : await this.#withSizes(files);
      // Each folder's first read is started early. Most have nothing more.
      for (let at = 0; at < others.length; at += PARALLEL_FOLDERS) {
        const walks = others
          .slice(at, at + PARALLEL_FOLDERS)
          .map((entry) => this.#enter(folder + entry.name, entry.isDirectory()));
        try {
          const firsts = await Promise.all(walks.map((walk) => walk.next()));
          for (const [index, first] of firsts.entries()) {
            if (first.done) continue;
            yield first.value;
            yield* walks[index] as AsyncGenerator<ObjectInfo[]>;
          }
        } finally {
          await Promise.all(walks.map((walk) => walk.return(undefined)));
        }
      }
    }
  }

  async #withSizes(names: readonly string[]): Promise<ObjectInfo[]> {
    const stats = await Promise.all(
      names.map((name) => stat(join(this.#root, name)).catch(ignoreAbsence)),
    );
    return stats.flatMap((info, at) =>
      info?.isFile() ? [{ name: names[at] as string, size: info.size }] : [],
    );
  }

  /** What is at a name that is no plain file. */
  async *#enter(name: string, isFolder: boolean): AsyncGenerator<ObjectInfo[]> {
    const path = join(this.#root, name);
    try {
      if (isFolder) return yield* this.#walk(`${name}/`);
      const info = await stat(path).catch(ignoreAbsence);
      if (info?.isFile()) yield [{ name, size: info.size }];
      else if (info?.isDirectory() && !(await leadsBack(path))) yield* this.#walk(`${name}/`);
    } catch (error) {
      if (!(await isClosedStray(path, error))) throw error;
    }
  }
}

/** An async generator would take three promises for each item, which is a quarter of what a long listing costs. */
export function oneByOne<T>(batches: AsyncGenerator<readonly T[]>): AsyncIterableIterator<T> {
  let [batch, index]: [readonly T[], number] = [[], 0];
  const items: AsyncIterableIterator<T> = {
    [Symbol.asyncIterator]: () => items,
    async next() {
      while (index === batch.length) {
        const next = await batches.next();
        if (next.done) return next;
        [batch, index] = [next.value, 0];
      }
      return { done: false, value: batch[index++] as T };
    },
    async return() {
      await batches.return(undefined);
      return { done: true, value: undefined };
    },
  };
  return items;
}

/** A folder that may be long is streamed. That takes three more calls, and never holds it all. */
async function* entriesOf(path: string, mayBeLong: boolean): AsyncGenerator<Dirent[]> {
  if (!mayBeLong) {
    const all = (await readdir(path, { withFileTypes: true }).catch(ignoreAbsence)) ?? [];
    for (let start = 0; start < all.length; start += BATCH) yield all.slice(start, start + BATCH);
    return;
  }
  const folder = await opendir(path, { bufferSize: BATCH }).catch(ignoreAbsence);
  if (!folder) return;
  let reading = folder.read();
  try {
    for (let first = await reading; first; first = await reading) {
      // That read has filled the buffer, so these do not wait for the disk.
      const entries = [first];
      while (entries.length < BATCH) {
        const next = folder.readSync();
        if (!next) break;
        entries.push(next);
      }
      // The next batch is read while this one is used. Its failure is thrown when it is waited for.
      reading = folder.read();
      reading.catch(() => {});
      yield entries;
    }
  } finally {
    await reading.catch(() => {});
    await folder.close();
  }
}

/** A failed read of what may be our own must not pass for an absence. */
async function isClosedStray(path: string, error: unknown): Promise<boolean> {
  if (!CLOSED_TO_US.some((code) => hasCode(error, code))) return false;
  if (LOOKS_LIKE_OURS.test(basename(path))) return false;
  // Otherwise the trouble is with something within it, or with the folder that it is in.
  const failedAt = resolve((error as NodeJS.ErrnoException).path ?? "");
  return failedAt === path && (await lstat(path).catch(() => {})) !== undefined;
}

/** Whether a folder is a link to one that it lies in. */
async function leadsBack(path: string): Promise<boolean> {
  if (!(await lstat(path).catch(ignoreAbsence))?.isSymbolicLink()) return false;
  const [target, parent] = await Promise.all([realpath(path), realpath(dirname(path))]);
  return join(parent, sep).startsWith(join(target, sep));
}

/** A link to a volume that is not mounted must not pass for an empty location. */
export async function checkNoBrokenLink(folder: string): Promise<void> {
  for (let path = folder; !(await stat(path).catch(ignoreAbsence)); path = dirname(path)) {
    const target = await readlink(path).catch(() => {});
    if (target === undefined) continue;
    throw new StillOpenError(
      "STORAGE_FAILED",
      `${path} is a link to ${target}, which is not there.`,
      { hint: "Mount its volume, or make that folder." },
    );
  }
}
