import { baseAfter } from "../log/bases.js";
import { FLOOR, notedFloor } from "../log/commit-log.js";
import type { Engine } from "./engine.js";

/**
 * Removes the log that storage holds and that no backup, hold or attached repository needs.
 *
 * The order matters. A backup shows itself, then picks a Recovery Time above any watermark seen
 * before that, and attaches its repository before it leaves.
 */
export async function retireLog(engine: Engine, watermark: number): Promise<void> {
  const { log, parts, ledger, places } = engine;
  const bases = await log.bases();
  const [oldest = 0] = bases;
  if (baseAfter(bases, watermark) <= oldest) return;

  if ((await engine.whoMayBePresent()).some(({ role }) => role === "backup" || role === "hold"))
    return;
  // Until a first backup, a log in a bucket is all that would outlive the machine with the data.
  const irreplaceable = places.logs.driver.remote && !places.data.driver.remote;
  if (irreplaceable && !(await ledger.isBackedUp())) return;
  const pins = (await ledger.pins()).values();
  const base = baseAfter(bases, Math.min(watermark, ...pins));
  if (base <= oldest) return;
  const { sink, coordinator } = parts;
  // Numbered log has a floor of its own. A full disk must not keep space from being freed.
  if (sink.kind === "appending" && base > (await notedFloor(coordinator)))
    await coordinator.post(FLOOR, String(base), { durable: true }).catch(() => {});
  await sink.retire(base);
}
