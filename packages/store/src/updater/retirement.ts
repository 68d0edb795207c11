import type { Engine } from "./engine.js";
import { whoIsPresent } from "./presence.js";

/**
 * Removes the log that storage holds and that no backup or attached repository needs.
 *
 * The order matters. A backup shows itself, then picks a Recovery Time above any watermark seen
 * before that, and attaches its repository before it leaves.
 */
export async function retireLog(engine: Engine, watermark: number): Promise<void> {
  const { log, parts, ledger, places } = engine;
  const bases = await log.bases();
  const cutAt = (position: number): number => bases.findLast((base) => base <= position + 1) ?? 0;
  if (cutAt(watermark) <= (bases[0] ?? 0)) return;

  if ((await whoIsPresent(parts.coordinator)).some(({ role }) => role === "backup")) return;
  // Until a first backup, a log in a bucket is all that would outlive the machine with the data.
  if (places.logs.driver.remote && !places.data.driver.remote && !(await ledger.hasBackup()))
    return;
  const base = cutAt(Math.min(watermark, await ledger.lowestPin()));
  if (base > (bases[0] ?? 0)) await parts.sink.retire(base);
}
