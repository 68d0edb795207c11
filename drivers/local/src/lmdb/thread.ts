import { Worker } from "node:worker_threads";
import type { CopyPage, ScanRequest, StorageBatch } from "@stillopen/core";
import { type Packed, Packer, packWrites, recordsIn } from "./packed.js";
import type { Job, PackedBatch, Reply, Scanned } from "./thread-main.js";

const SPARE_BYTES = 16 * 2 ** 20;
const SPARES = 3;

/** The main thread's side of the thread that does LMDB's slow work. Jobs are done in order. */
export class Thread {
  readonly #path: string;
  #worker: Worker | undefined;
  readonly #waiting: { resolve(reply: Reply): void; reject(error: unknown): void }[] = [];
  readonly #spares = { writes: [] as ArrayBuffer[], reads: [] as ArrayBuffer[] };

  constructor(path: string) {
    this.#path = path;
    // A process's first transfer makes V8 discard all optimized code that uses buffers. Now there is least.
    const empty = new ArrayBuffer(0);
    structuredClone(empty, { transfer: [empty] });
  }

  get started(): boolean {
    return this.#worker !== undefined;
  }

  async pack({ revision, watermark, note, clear, writes }: StorageBatch): Promise<PackedBatch> {
    const packed = await packWrites(writes, this.#spares.writes.pop());
    return { revision, watermark, note, clear, packed };
  }

  packer(): Packer {
    return new Packer(0, this.#spares.writes.pop());
  }

  async apply(batch: PackedBatch): Promise<boolean> {
    const { result, packed } = await this.#ask<boolean>({ batch }, batch.packed.memory);
    keep(this.#spares.writes, packed);
    return result;
  }

  async scan(request: ScanRequest): Promise<CopyPage> {
    const spare = this.#spares.reads.pop();
    // A view would be cloned with all of the memory that it is in.
    const scan = {
      ...request,
      start: new Uint8Array(request.start),
      end: new Uint8Array(request.end),
    };
    const { result, packed } = await this.#ask<Scanned>({ scan, spare }, spare);
    let lent = true;
    const release = (): void => {
      if (lent) keep(this.#spares.reads, packed);
      lent = false;
    };
    return { ...result, records: recordsIn(packed), release };
  }

  async close(): Promise<void> {
    const worker = this.#worker;
    if (!worker) return;
    this.#worker = undefined;
    worker.ref();
    worker.postMessage("close");
    // A failure of the thread must not keep the rest from being closed.
    await new Promise((resolve) => worker.once("exit", resolve));
  }

  async #ask<T>(job: Job, memory: ArrayBuffer | undefined): Promise<{ result: T; packed: Packed }> {
    this.#worker ??= this.#start();
    const worker = this.#worker;
    worker.postMessage(job, memory ? [memory] : []);
    worker.ref();
    const reply = await new Promise<Reply>((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
    });
    if ("packed" in reply) return reply as { result: T; packed: Packed };
    throw Object.assign(new Error(reply.message), { code: reply.code });
  }

  #start(): Worker {
    const worker = new Worker(new URL("./thread-main.js", import.meta.url), {
      workerData: this.#path,
      // The app's own flags, such as --input-type, do not suit this script.
      execArgv: [],
      // It keeps nothing, so a small nursery costs no time and saves memory.
      resourceLimits: { maxYoungGenerationSizeMb: 2 },
    });
    worker.on("message", (reply: Reply) => {
      this.#waiting.shift()?.resolve(reply);
      if (this.#waiting.length === 0 && this.#worker === worker) worker.unref();
    });
    let failure: unknown;
    worker.on("error", (error) => {
      failure = error;
    });
    // It can end without an error. The next job starts another.
    return worker.on("exit", (code) => {
      this.#worker = undefined;
      for (const { reject } of this.#waiting.splice(0))
        reject(failure ?? new Error(`LMDB's thread ended with code ${code}`));
    });
  }
}

function keep(spares: ArrayBuffer[], { memory }: Packed): void {
  if (memory.byteLength <= SPARE_BYTES && spares.length < SPARES) spares.push(memory);
}
