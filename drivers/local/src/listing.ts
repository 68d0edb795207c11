import { type Dirent, stat as statWithCallback } from "node:fs";
import { lstat, opendir, readdir, realpath } from "node:fs/promises";
import { basename, dirname, join, resolve, sep } from "node:path";
import { promisify } from "node:util";
import { type ListOptions, type ObjectInfo, throwIfAborted } from "@stillopen/core";
import { hasCode, ignoreAbsence } from "./disk-error.js";
import { DRAFT } from "./ownership.js";

/** A folder of someone else's, and links that lead nowhere. */
const CLOSED_TO_US = ["EACCES", "ELOOP", "ENOTDIR"] as const;
/** Has an id or a number in it. Our other folders are listed by their own names. */
const LOOKS_LIKE_OURS = /[0-9a-f]{15}/;
/** Entries that are looked at side by side. */
const BATCH = 512;
const PARALLEL_FOLDERS = 16;
/** This takes far less CPU than the one in fs/promises. */
const stat = promisify(statWithCallback);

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
    const [path, bound] = [join(this.#root, folder), this.#prefix + (after ?? "")];
    for await (const entries of entriesOf(path, after !== undefined)) {
      throwIfAborted(signal);
      onProgress?.();
      const found: ObjectInfo[] = [];
      const files: string[] = [];
      const others: Dirent[] = [];
      for (const entry of entries) {
        // With `+`, the name would keep its two halves in memory beside the whole.
        const name = [folder, entry.name].join("");
        if (DRAFT.test(entry.name)) this.#onDraft(path);
        // Drafts start with a dot, and a volume's root has a folder that only root may read.
        if (entry.name.startsWith(".") || name === "lost+found" || !name.startsWith(this.#prefix))
          continue;
        if (!entry.isFile()) others.push(entry);
        else if (name < bound) continue;
        else if (namesOnly) found.push({ name, size: Number.NaN });
        else files.push(name);
      }
      const stats = await Promise.all(
        files.map((name) => stat(join(this.#root, name)).catch(ignoreAbsence)),
      );
      for (const [index, info] of stats.entries())
        if (info?.isFile()) found.push({ name: files[index] as string, size: info.size });
      yield found;
      // Each folder's first read is started early. Most have nothing more.
      for (let start = 0; start < others.length; start += PARALLEL_FOLDERS) {
        const walks = others
          .slice(start, start + PARALLEL_FOLDERS)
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

/** A folder that may be long is streamed. That takes three more calls, and never holds it all. */
async function* entriesOf(path: string, mayBeLong: boolean): AsyncGenerator<Dirent[]> {
  if (!mayBeLong) {
    const all = (await readdir(path, { withFileTypes: true }).catch(ignoreAbsence)) ?? [];
    for (let start = 0; start < all.length; start += BATCH) yield all.slice(start, start + BATCH);
    return;
  }
  const folder = await opendir(path, { bufferSize: BATCH }).catch(ignoreAbsence);
  if (!folder) return;
  try {
    for (let first = await folder.read(); first; first = await folder.read()) {
      // That read has filled the buffer, so these do not wait for the disk.
      const entries = [first];
      while (entries.length < BATCH) {
        const next = folder.readSync();
        if (!next) break;
        entries.push(next);
      }
      yield entries;
    }
  } finally {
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
