import { closeSync, statSync } from "node:fs";
import { join } from "node:path";
import type { StorageBatch } from "@stillopen/core";
import { FileLock } from "../file-lock.js";
import { makeFolder, openOrCreate, syncFolder } from "../files.js";
import { openTables, type Tables } from "./database.js";
import { joinNamespace } from "./namespace.js";
import { packBatch } from "./packed-batch.js";
import { Writer } from "./writer.js";

const WRITE_LOCK_TIMEOUT_MS = 120_000;

/** By the folder's identity, since LMDB must be opened only once in a process. */
const environments = new Map<string, Environment>();

/** One folder's LMDB environment, shared by all handles in this process. */
export class Environment {
  readonly path: string;
  readonly #key: string;
  readonly #lock: FileLock;
  readonly #writer: Writer;
  #opened: { tables: Tables; namespaceFd: number } | undefined;
  #users = 0;
  #queue: Promise<unknown> = Promise.resolve();

  private constructor(path: string, key: string) {
    this.path = path;
    this.#key = key;
    this.#lock = new FileLock(join(path, "write.lock"));
    this.#writer = new Writer(path);
  }

  static async join(path: string): Promise<{ environment: Environment; tables: Tables }> {
    await makeFolder(path);
    const { dev, ino } = statSync(path, { bigint: true });
    const key = `${dev}:${ino}`;
    const environment = environments.get(key) ?? new Environment(path, key);
    environments.set(key, environment);
    environment.#users++;
    try {
      return { environment, tables: await environment.#inOrder(() => environment.#open()) };
    } catch (error) {
      await environment.leave();
      throw error;
    }
  }

  apply(batch: StorageBatch): Promise<boolean> {
    const packed = packBatch(batch);
    return this.#inOrder(() => this.#locked(() => this.#writer.apply(packed)));
  }

  leave(): Promise<void> {
    this.#users--;
    return this.#inOrder(async () => {
      if (this.#users > 0) return;
      const opened = this.#opened;
      this.#opened = undefined;
      await this.#writer.close();
      await opened?.tables.root.close();
      if (opened) closeSync(opened.namespaceFd);
      // Someone may have joined meanwhile, and is next in the queue.
      if (this.#users > 0 || environments.get(this.#key) !== this) return;
      environments.delete(this.#key);
      this.#lock.close();
    });
  }

  async #open(): Promise<Tables> {
    this.#opened ??= await this.#locked(async () => {
      // LMDB would create them readable by all.
      for (const name of ["data.mdb", "lock.mdb"]) closeSync(openOrCreate(join(this.path, name)));
      await syncFolder(this.path);
      const namespaceFd = joinNamespace(this.path);
      try {
        return { namespaceFd, tables: openTables(this.path) };
      } catch (error) {
        closeSync(namespaceFd);
        throw error;
      }
    });
    return this.#opened.tables;
  }

  /** Our lock comes before LMDB's, so that nobody ever waits on that one, which blocks a thread. */
  async #locked<T>(work: () => Promise<T>): Promise<T> {
    await this.#lock.take(WRITE_LOCK_TIMEOUT_MS);
    try {
      return await work();
    } finally {
      this.#lock.release();
    }
  }

  #inOrder<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }
}
