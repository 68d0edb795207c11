import { entriesIn, type StorageWrite } from "@stillopen/core";
import { readAhead } from "../read-ahead.js";
import { damagedObject } from "../sealed/sealed-object.js";
import type { Vault } from "../sealed/vault.js";
import type { Run, RunPart } from "./run-format.js";

const SMALL_RUN_PARTS = 4;

/** A part as it is stored. */
export async function downloadPart(vault: Vault, { name, size }: RunPart): Promise<Buffer> {
  const sealed = await vault.objects.read(name);
  if (!sealed) throw damagedObject(vault.named(name), "is missing");
  if (sealed.length !== size)
    throw damagedObject(vault.named(name), `has ${sealed.length} bytes, not ${size}`);
  return sealed;
}

/**
 * A run's entries, deletions included, a block at a time and on this thread. It holds `ahead` parts, so
 * that many runs can be merged side by side. For a large run by itself, `readBlocks` is much faster.
 */
export async function* streamRun(
  vault: Vault,
  run: Run,
  ahead: number,
  onPart?: (part: RunPart) => void,
): AsyncGenerator<StorageWrite[]> {
  const download = async (part: RunPart) => ({ part, sealed: await downloadPart(vault, part) });
  let last: Uint8Array | undefined;
  for await (const { part, sealed } of readAhead(run, ahead, download)) {
    // One block behind, since the last one is the index.
    let block: Buffer | undefined;
    for (const next of (await vault.reader(part.name, sealed)).blocks(sealed)) {
      const entries = block ? entriesIn(block, `Object ${vault.named(part.name).shown}`, last) : [];
      last = entries.at(-1)?.key ?? last;
      block = next;
      if (entries.length > 0) yield entries;
    }
    onPart?.(part);
  }
}

/** All the entries of a run that is known to be small. */
export async function readRun(vault: Vault, run: Run): Promise<StorageWrite[]> {
  const blocks: StorageWrite[][] = [];
  for await (const entries of streamRun(vault, run, SMALL_RUN_PARTS)) blocks.push(entries);
  return blocks.flat();
}
