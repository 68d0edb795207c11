import { setImmediate } from "node:timers/promises";
import {
  type BlockBatch,
  type BlockRequest,
  ByteWriter,
  newMemory,
  type StorageBatch,
  type StoredBlock,
  writeEntry,
} from "@stillopen/core/internal";
import { SharedWorker } from "./shared-worker.js";
import type { Scanned } from "./thread-folder.js";
import type { Work } from "./thread-main.js";

/** A few milliseconds of work. */
const WRITES_BETWEEN_YIELDS = 4096;
const SPARE_BYTES = 16 * 2 ** 20;
const SPARES = 3;
const SPARES_KEPT_MS = 10_000;

/** Memory that has come back from a worker, for any folder's next job. It is let go once no job comes. */
const spares = { writes: [] as ArrayBuffer[], reads: [] as ArrayBuffer[] };
let sparesExpiry: NodeJS.Timeout | undefined;
let hasTransferred = false;

/** One folder's use of a thread that does LMDB's slow work. Jobs are done in order. */
export class Thread {
  /** Set once the folder is open. */
  lockFd = -1;
  readonly #path: string;
  #worker: SharedWorker | undefined;

  constructor(path: string) {
    this.#path = path;
    if (hasTransferred) return;
    hasTransferred = true;
    // A process's first transfer makes V8 discard all optimized code that uses buffers. Now there is least.
    const empty = new ArrayBuffer(0);
    structuredClone(empty, { transfer: [empty] });
  }

  get started(): boolean {
    return this.#worker?.isAlive === true;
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
    const spare = spares.writes.pop();
    const copy = new ByteWriter(spare && spare.byteLength >= room ? spare : newMemory(1.1 * room));
    if (block) copy.raw(block);
    for (const [index, { key, value }] of writes.entries()) {
      if (index % WRITES_BETWEEN_YIELDS === WRITES_BETWEEN_YIELDS - 1) await setImmediate();
      writeEntry(copy, key, value);
    }
    const provisional = "block" in batch && batch.provisional;
    return { revision, watermark, note, clear, provisional, block: copy.finish() };
  }

  /** Takes what `pack` gave. Unless it fails, the thread lets go of the write lock, since the app may be blocking this one. */
  async apply(batch: BlockBatch, writeLockFd: number): Promise<boolean> {
    const { result, block } = await this.#ask<boolean>(
      { batch, writeLockFd },
      batch.block.buffer as ArrayBuffer,
    );
    keep(spares.writes, block);
    return result;
  }

  async scan(request: BlockRequest): Promise<StoredBlock> {
    const spare = spares.reads.pop();
    // A view would be cloned with all of the memory that it is in.
    const scan = {
      ...request,
      start: new Uint8Array(request.start),
      end: new Uint8Array(request.end),
    };
    const { result, block } = await this.#ask<Scanned>({ scan, spare }, spare);
    let lent = true;
    const release = (): void => {
      if (lent) keep(spares.reads, block);
      lent = false;
    };
    return { ...result, bytes: block, release };
  }

  async close(): Promise<void> {
    const worker = this.#worker;
    // A failure of the thread must not keep the rest from being closed.
    if (this.started) await this.#ask({ close: true }, undefined).catch(() => {});
    this.#worker = undefined;
    worker?.leave();
  }

  async #ask<T>(
    work: Work,
    memory: ArrayBuffer | undefined,
  ): Promise<{ result: T; block: Uint8Array }> {
    if (!this.#worker?.isAlive) this.#worker = SharedWorker.join();
    const job = { ...work, path: this.#path, lockFd: this.lockFd };
    const reply = await this.#worker.ask(job, memory);
    if ("block" in reply) return reply as { result: T; block: Uint8Array };
    throw Object.assign(new Error(reply.message), { code: reply.code });
  }
}

function keep(kept: ArrayBuffer[], { buffer }: Uint8Array): void {
  if (buffer.byteLength <= SPARE_BYTES && kept.length < SPARES) kept.push(buffer as ArrayBuffer);
  sparesExpiry ??= setTimeout(() => {
    for (const each of Object.values(spares)) each.length = 0;
  }, SPARES_KEPT_MS).unref();
  sparesExpiry.refresh();
}
