import { closeSync, openSync, statSync } from "node:fs";
import { join } from "node:path";
import { isMainThread } from "node:worker_threads";
import {
  type BlockBatch,
  type BlockRequest,
  inOrder,
  type StorageBatch,
  type StoredBlock,
} from "@stillopen/core/internal";
import { hasCode } from "../disk-error.js";
import { FileLock } from "../file-lock.js";
import { makeFolder } from "../files.js";
import { closeTables, openTables, type Tables } from "./database.js";
import { makeLocksLast } from "./lasting-locks.js";
import { joinNamespace } from "./namespace.js";
import { prepareFiles } from "./prepare-files.js";
import { checkRoom } from "./room.js";
import { Thread } from "./thread.js";
import { discardUnsynced } from "./unsynced.js";

const WRITE_LOCK_TIMEOUT_MS = 120_000;
/** Within the minute that a store allows for opening, so that the error names the holder and not the network. */
const OPEN_LOCK_TIMEOUT_MS = 55_000;
/**
 * The last process to close LMDB destroys its mutexes, which ruins one that is opening it just then.
 * So closing takes the write lock too. Whoever holds that for longer than this has LMDB open.
 */
const CLOSE_LOCK_TIMEOUT_MS = 1000;

export interface OpenFiles extends Tables {
  /** LMDB's lock file, which names the last commit. Closing it drops this process's POSIX locks on it. */
  readonly lockFd: number;
}

/** By the folder's identity, since LMDB must be opened only once in a process. */
const environments = new Map<string, Environment>();

/** One folder's LMDB environment, shared by all handles in this process. */
export class Environment {
  readonly path: string;
  readonly #key: string;
  readonly #lock: FileLock;
  readonly #thread: Thread;
  #opened: { tables: OpenFiles; namespaceFd: number; dropLocks(): void } | undefined;
  #users = 0;
  readonly #inOrder = inOrder();

  static {
    // Node closes what was left open, after this. The lock goes with the process.
    if (isMainThread) {
      process.once("exit", () => {
        for (const each of environments.values()) each.#lock.takeBlocking(CLOSE_LOCK_TIMEOUT_MS);
      });
    }
  }

  private constructor(path: string, key: string) {
    this.path = path;
    this.#key = key;
    this.#lock = new FileLock(join(path, "write.lock"));
    this.#thread = new Thread(path);
  }

  static async join(path: string): Promise<{ environment: Environment; tables: OpenFiles }> {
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

  apply(batch: StorageBatch | BlockBatch): Promise<boolean> {
    const packing = this.#thread.pack(batch);
    packing.catch(() => {});
    return this.#inOrder(async () => {
      const packed = await packing;
      return this.#locked(async () => {
        const isApplied = await this.#thread.apply(packed, this.#lock.fd);
        this.#lock.wasUnlocked();
        return isApplied;
      });
    });
  }

  scan(request: BlockRequest): Promise<StoredBlock> {
    // The thread opens LMDB as it starts, which needs the write lock.
    if (this.#thread.started) return this.#thread.scan(request);
    return this.#inOrder(() => this.#locked(() => this.#thread.scan(request)));
  }

  leave(): Promise<void> {
    this.#users--;
    return this.#inOrder(async () => {
      if (this.#users > 0) return;
      const opened = this.#opened;
      this.#opened = undefined;
      await this.#thread.close();
      if (opened) {
        await this.#lock.take(CLOSE_LOCK_TIMEOUT_MS).catch(() => {});
        opened.dropLocks();
        await closeTables(opened.tables).finally(() => this.#lock.release());
        for (const fd of [opened.tables.lockFd, opened.namespaceFd]) closeSync(fd);
      }
      // Someone may have joined meanwhile, and is next in the queue.
      if (this.#users > 0 || environments.get(this.#key) !== this) return;
      environments.delete(this.#key);
      this.#lock.close();
    });
  }

  async #open(): Promise<OpenFiles> {
    this.#opened ??= await this.#locked(async () => {
      const { fd: namespaceFd, isAlone } = joinNamespace(this.path);
      let tables: Tables | undefined;
      try {
        if (isAlone) discardUnsynced(this.path);
        await prepareFiles(this.path);
        tables = openTables(this.path);
        const dropLocks = makeLocksLast(this.path, tables.root);
        const lockFd = openSync(join(this.path, "lock.mdb"), "r+");
        this.#thread.lockFd = lockFd;
        return { namespaceFd, tables: { ...tables, lockFd }, dropLocks };
      } catch (error) {
        if (tables) await closeTables(tables).catch(() => {});
        closeSync(namespaceFd);
        throw error;
      }
    }, OPEN_LOCK_TIMEOUT_MS);
    return this.#opened.tables;
  }

  /** Our lock comes before LMDB's, so that nobody ever waits on that one, which blocks a thread. */
  async #locked<T>(work: () => Promise<T>, timeoutMs = WRITE_LOCK_TIMEOUT_MS): Promise<T> {
    await this.#lock.take(timeoutMs);
    try {
      return await work();
    } catch (error) {
      // LMDB calls a write that a full disk cut short an I/O error.
      if (hasCode(error, "EIO")) checkRoom(this.path);
      throw error;
    } finally {
      this.#lock.release();
    }
  }
}
