/** More than this in buffers is worth a collection of the whole heap, which takes some milliseconds. */
const SLACK_BYTES = 16 * 2 ** 20;

let keptBytes = 0;

/**
 * For a backup, during which the parent needs the memory. Pages lie outside the heap, so V8 would let
 * those of earlier reads pile up, and would keep two copies of the last large transaction.
 */
export function collectGarbage(): void {
  const collect = globalThis.gc as NodeJS.GCFunction;
  collect({ type: "minor" });
  if (process.memoryUsage().arrayBuffers < keptBytes + SLACK_BYTES) return;
  collect();
  keptBytes = process.memoryUsage().arrayBuffers;
}
