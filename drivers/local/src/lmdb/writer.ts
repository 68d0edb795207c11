import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { StorageBatch } from "@stillopen/core";
import { type PackedBatch, packBatch } from "./packed-batch.js";
import type { Reply } from "./writer-thread.js";

const SPARE_BYTES = 16 * 2 ** 20;

/** The main thread's side of the writer thread. One batch at a time. */
export class Writer {
  readonly #path: string;
  #worker: Worker | undefined;
  readonly #spares: ArrayBuffer[] = [];

  constructor(path: string) {
    this.#path = path;
    // A process's first transfer makes V8 discard all optimized code that uses buffers. Now there is least.
    const empty = new ArrayBuffer(0);
    structuredClone(empty, { transfer: [empty] });
  }

  pack(batch: StorageBatch): PackedBatch {
    return packBatch(batch, this.#spares.pop());
  }

  async apply(batch: PackedBatch): Promise<boolean> {
    this.#worker ??= this.#start();
    const worker = this.#worker;
    worker.ref();
    try {
      worker.postMessage(batch, [batch.writes]);
      const [{ reply, spare }] = (await once(worker, "message")) as [
        { reply: Reply; spare: ArrayBuffer },
      ];
      if (spare.byteLength <= SPARE_BYTES && this.#spares.length < 2) this.#spares.push(spare);
      if ("applied" in reply) return reply.applied;
      throw Object.assign(new Error(reply.message), { code: reply.code });
    } finally {
      worker.unref();
    }
  }

  async close(): Promise<void> {
    const worker = this.#worker;
    if (!worker) return;
    this.#worker = undefined;
    worker.ref();
    worker.postMessage("close");
    await once(worker, "exit");
  }

  #start(): Worker {
    return new Worker(new URL("./writer-thread.js", import.meta.url), {
      workerData: this.#path,
      // The app's own flags, such as --input-type, do not suit this script.
      execArgv: [],
      // It keeps nothing, so a small nursery costs no time and saves memory.
      resourceLimits: { maxYoungGenerationSizeMb: 2 },
    }).on("error", () => {
      this.#worker = undefined;
    });
  }
}
