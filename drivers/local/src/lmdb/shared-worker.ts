import { Worker } from "node:worker_threads";
import { BUILT_FILES } from "../built-files.js";
import type { Job, Reply } from "./thread-main.js";

/** With more than one, a long job for one store seldom holds up another's. Each takes about 10 MiB. */
const MOST_WORKERS = 2;
/** Starting a worker costs far more than opening a store, so one that nobody uses stays for a while. */
const IDLE_MS = 10_000;

const workers = new Set<SharedWorker>();

/** A thread that does LMDB's slow work for any number of folders. Jobs are done in order. */
export class SharedWorker {
  readonly #worker: Worker;
  readonly #waiting: { resolve(reply: Reply): void; reject(error: unknown): void }[] = [];
  #users = 0;
  #idle: NodeJS.Timeout | undefined;

  /** The caller has to `leave` it. */
  static join(): SharedWorker {
    let [worker] = [...workers].sort((a, b) => a.#users - b.#users);
    if (!worker || (worker.#users > 0 && workers.size < MOST_WORKERS)) worker = new SharedWorker();
    clearTimeout(worker.#idle);
    worker.#users++;
    return worker;
  }

  private constructor() {
    this.#worker = new Worker(new URL("lmdb/thread-main.js", BUILT_FILES), {
      // The app's own flags, such as --input-type, do not suit this script.
      execArgv: [],
      // It keeps nothing, so a small nursery costs no time and saves memory.
      resourceLimits: { maxYoungGenerationSizeMb: 2 },
    });
    workers.add(this);
    let failure: unknown;
    this.#worker
      .on("message", (reply: Reply) => {
        this.#waiting.shift()?.resolve(reply);
        if (this.#waiting.length === 0) this.#worker.unref();
      })
      .on("error", (error) => {
        failure = error;
      })
      // It can end without an error.
      .on("exit", (code) => {
        workers.delete(this);
        for (const { reject } of this.#waiting.splice(0))
          reject(failure ?? new Error(`LMDB's thread ended with code ${code}`));
      });
  }

  get isAlive(): boolean {
    return workers.has(this);
  }

  ask(job: Job, memory: ArrayBuffer | undefined): Promise<Reply> {
    this.#worker.postMessage(job, memory ? [memory] : []);
    this.#worker.ref();
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  leave(): void {
    if (--this.#users > 0) return;
    this.#idle = setTimeout(() => {
      workers.delete(this);
      void this.#worker.terminate();
    }, IDLE_MS).unref();
  }
}
