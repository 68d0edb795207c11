import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import {
  type BlockBatch,
  type BlockRequest,
  ByteWriter,
  newMemory,
  type StorageBatch,
  type StoredBlock,
  writeEntry,
} from "@stillopen/core/internal";
import type { Job, Reply, Scanned } from "./thread-main.js";

/** A few milliseconds of work. */
const WRITES_BETWEEN_YIELDS = 4096;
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

  /** Copies a batch to memory that can move to the thread. */
  async pack(batch: StorageBatch | BlockBatch): Promise<BlockBatch> {
    const { revision, watermark, note, clear } = batch;
    const writes = "writes" in batch ? batch.writes : [];
    const block = "block" in batch ? batch.block : undefined;
    const room = writes.reduce(
      (sum, { key, value }) => sum + 8 + key.length + (value?.length ?? 0),
      block?.length ?? 0,
    );
    const spare = this.#spares.writes.pop();
    const copy = new ByteWriter(spare && spare.byteLength >= room ? spare : newMemory(1.1 * room));
    if (block) copy.raw(block);
    for (const [index, { key, value }] of writes.entries()) {
      if (index % WRITES_BETWEEN_YIELDS === WRITES_BETWEEN_YIELDS - 1) await setImmediate();
      writeEntry(copy, key, value);
    }
    const provisional = "block" in batch && batch.provisional;
    return { revision, watermark, note, clear, provisional, block: copy.finish() };
  }

  /** Takes what `pack` gave. */
  async apply(batch: BlockBatch): Promise<boolean> {
    const { result, block } = await this.#ask<boolean>(
      { batch },
      batch.block.buffer as ArrayBuffer,
    );
    keep(this.#spares.writes, block);
    return result;
  }

  async scan(request: BlockRequest): Promise<StoredBlock> {
    const spare = this.#spares.reads.pop();
    // A view would be cloned with all of the memory that it is in.
    const scan = {
      ...request,
      start: new Uint8Array(request.start),
      end: new Uint8Array(request.end),
    };
    const { result, block } = await this.#ask<Scanned>({ scan, spare }, spare);
    let lent = true;
    const release = (): void => {
      if (lent) keep(this.#spares.reads, block);
      lent = false;
    };
    return { ...result, bytes: block, release };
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

  async #ask<T>(
    job: Job,
    memory: ArrayBuffer | undefined,
  ): Promise<{ result: T; block: Uint8Array }> {
    this.#worker ??= this.#start();
    const worker = this.#worker;
    worker.postMessage(job, memory ? [memory] : []);
    worker.ref();
    const reply = await new Promise<Reply>((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
    });
    if ("block" in reply) return reply as { result: T; block: Uint8Array };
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

function keep(spares: ArrayBuffer[], { buffer }: Uint8Array): void {
  if (buffer.byteLength <= SPARE_BYTES && spares.length < SPARES)
    spares.push(buffer as ArrayBuffer);
}
