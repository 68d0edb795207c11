// The thread that applies batches and reads for copies, so that the disk never stalls the app.

import { parentPort } from "node:worker_threads";
import { type BlockBatch, type BlockRequest, messageOf } from "@stillopen/core/internal";
import { unlock } from "../native.js";
import { type Scanned, ThreadFolder } from "./thread-folder.js";

export type Work =
  | { batch: BlockBatch; writeLockFd: number }
  | { scan: BlockRequest; spare: ArrayBuffer | undefined }
  | { close: true };
/** A folder is opened by its first job. It goes by the descriptor that its owner has of LMDB's lock file. */
export type Job = Work & { readonly path: string; readonly lockFd: number };
/** `block` was read, or is the batch's own. This thread seldom collects garbage, so all memory goes back. */
export type Reply =
  { result: boolean | Scanned; block: Uint8Array } | { message: string; code: unknown };

const folders = new Map<number, ThreadFolder>();

async function run(job: Job): Promise<Reply> {
  const known = folders.get(job.lockFd);
  if ("close" in job) {
    folders.delete(job.lockFd);
    await known?.close();
    return { result: true, block: new Uint8Array(0) };
  }
  const folder = known ?? new ThreadFolder(job.path, job.lockFd);
  folders.set(job.lockFd, folder);
  if ("scan" in job) return folder.read(job.scan, job.spare);
  const result = folder.write(job.batch);
  unlock(job.writeLockFd);
  return { result, block: job.batch.block };
}

let previous: Promise<void> = Promise.resolve();
parentPort?.on("message", (job: Job) => {
  previous = previous
    .then(() => run(job))
    .catch((error) => ({ message: messageOf(error), code: Reflect.get(Object(error), "code") }))
    .then((reply) =>
      parentPort?.postMessage(reply, "block" in reply ? [reply.block.buffer as ArrayBuffer] : []),
    );
});
