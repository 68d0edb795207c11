import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { StillOpenError } from "@stillopen/core/internal";
import type Tinypool from "tinypool";
import { BUILT_FILES } from "../built-files.js";
import { type CodecName, type Compressor, encoderOf } from "../sealed/codec.js";
import { type OpenedPart, type OpenJob, openPart } from "./open-part.js";
import { type SealedPart, type SealJob, sealPart } from "./seal-part.js";
import type { Reply, Task } from "./worker-main.js";

// One pool of workers seals and opens the parts of every run in this process. A job's memory moves to the
// worker and back, so the caller must use the views in the result, and not the ones that it gave.

/** Past this many, one source or one disk cannot keep them busy. */
export const WORKERS: number = Math.min(availableParallelism(), 12);

/** A smaller part is not worth the trip. */
const LEAST_PART_BYTES = 256 * 1024;
/** Starting a worker costs about as much as this much work, so a job of that size starts none. */
const INLINE_BYTES = 20 * 2 ** 20;
/** Work counts as one job unless it pauses for this long. Then idle workers end too. */
const IDLE_MS = 3000;

let pool: Promise<Tinypool> | undefined;
let job = { bytes: 0, seenAt: Number.NEGATIVE_INFINITY };

export function seal(work: SealJob, compressor: CodecName | Compressor): Promise<SealedPart> {
  // A user's compressor cannot move to another thread.
  if (typeof compressor !== "string" || !needsWorker(work.entries.length))
    return sealPart(work, encoderOf(compressor));
  return inWorker({ seal: work, codec: compressor }, [work.entries.buffer]);
}

/** The part's sealed bytes and the overlay lie in one piece of memory. */
export function open(work: OpenJob): Promise<OpenedPart> {
  const bytes = (work.stored?.part.rawBytes ?? 0) + work.overlay.length;
  if (!needsWorker(bytes)) return openPart(work, setImmediate);
  return inWorker({ open: work }, [work.overlay.buffer, work.memory]);
}

/** For a job whose size is known beforehand: the workers start while the caller gets ready. */
export function expectWork(bytes: number): void {
  if (bytes <= INLINE_BYTES || !needsWorker(bytes)) return;
  // A real task fails in the same way, and reports it.
  for (let worker = 0; worker < WORKERS; worker++) inWorker({}, []).catch(() => {});
}

function needsWorker(bytes: number): boolean {
  if (bytes < LEAST_PART_BYTES) return false;
  const now = performance.now();
  job = { bytes: bytes + (now - job.seenAt < IDLE_MS ? job.bytes : 0), seenAt: now };
  return job.bytes > INLINE_BYTES;
}

async function inWorker<T>(task: Task, memory: ArrayBufferLike[]): Promise<T> {
  pool ??= startPool();
  const reply: Reply = await (await pool).run(task, { transferList: memory as ArrayBuffer[] });
  if ("result" in reply) return reply.result as T;
  throw new StillOpenError(reply.failure.code, reply.failure.message, reply.failure);
}

async function startPool(): Promise<Tinypool> {
  const { default: Pool } = await import("tinypool");
  return new Pool({
    filename: new URL("parts/worker-main.js", BUILT_FILES).href,
    minThreads: 0,
    maxThreads: WORKERS,
    // The next task is there as soon as one ends, however busy the app's thread is.
    concurrentTasksPerWorker: 2,
    idleTimeout: IDLE_MS,
    // A worker that blocks between tasks never frees what the codecs have allocated.
    useAtomics: false,
    // The app's own flags, such as --input-type, do not suit this script.
    execArgv: [],
    // The codecs' buffers go with each collection, so frequent small ones keep memory down.
    resourceLimits: { maxYoungGenerationSizeMb: 1 },
  });
}
