import type { StorageWrite } from "@stillopen/core";
import { readAhead } from "../read-ahead.js";
import { damagedObject } from "../sealed/sealed-object.js";
import type { Vault } from "../sealed/vault.js";
import { type Run, type RunPart, readEntries } from "./run-format.js";

const PARALLEL_PARTS = 4;
const BLOCKS_AT_A_TIME = 2;

export interface PartContents {
  readonly part: RunPart;
  readonly entries: StorageWrite[];
}

/** Reads a run from end to end, a part at a time, while the next few parts download. */
export async function* streamRun(vault: Vault, run: Run): AsyncGenerator<PartContents> {
  let last: Uint8Array | undefined;
  for await (const { part, what, blocks } of download(vault, run, PARALLEL_PARTS)) {
    const entries: StorageWrite[] = [];
    // The last block is the index.
    for (const block of [...blocks].slice(0, -1))
      last = readEntries(block, what, entries, last).at(-1)?.key ?? last;
    yield { part, entries };
  }
}

/** All the entries of a run that is known to be small. */
export async function readRun(vault: Vault, run: Run): Promise<StorageWrite[]> {
  let all: StorageWrite[] = [];
  for await (const { entries } of streamRun(vault, run)) all = all.concat(entries);
  return all;
}

/** As `streamRun`, for many runs side by side: it holds few parts, and unpacks a few blocks at a time. */
export async function* streamRunInBlocks(
  vault: Vault,
  run: Run,
  ahead: number,
  onPart?: (part: RunPart) => Promise<void>,
): AsyncGenerator<StorageWrite[]> {
  let last: Uint8Array | undefined;
  for await (const { part, what, blocks } of download(vault, run, ahead)) {
    let entries: StorageWrite[] = [];
    let count = 0;
    // One block behind, since the last one is the index.
    let previous: Buffer | undefined;
    for (const block of blocks) {
      if (previous) last = readEntries(previous, what, entries, last).at(-1)?.key ?? last;
      previous = block;
      if (++count % BLOCKS_AT_A_TIME > 0) continue;
      yield entries;
      entries = [];
    }
    yield entries;
    await onPart?.(part);
  }
}

function download(
  vault: Vault,
  run: Run,
  ahead: number,
): AsyncGenerator<{ part: RunPart; what: string; blocks: Iterable<Buffer> }> {
  return readAhead(run, ahead, async (part) => {
    const object = vault.named(part.name);
    const { size, blocks } = await vault.blocks(part.name);
    if (size !== part.size) throw damagedObject(object, `has ${size} bytes, not ${part.size}`);
    return { part, what: `Object ${object.shown}`, blocks };
  });
}
