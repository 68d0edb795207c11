import { MessageChannel, type MessagePort } from "node:worker_threads";

let nowhere: MessagePort | undefined;

/**
 * Frees a large buffer now, and leaves every view of it empty. V8 would let some 64 MiB of them pile up
 * in each thread, and then pay for a full collection. Nothing else may have bytes in the same memory.
 */
export function freeMemory({ buffer }: Uint8Array): void {
  // Node cuts small Buffers out of memory that they share.
  if (buffer.byteLength <= Buffer.poolSize) return;
  // Memory that is moved to a closed port is dropped. Node 20 has no other way to detach it.
  if (!nowhere) {
    nowhere = new MessageChannel().port1;
    nowhere.close();
  }
  nowhere.postMessage(undefined, [buffer as ArrayBuffer]);
}
