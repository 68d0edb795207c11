import { padded } from "@stillopen/core/internal";
import { randomId } from "../random-id.js";
import type { Vault } from "../sealed/vault.js";
import { MAPS, numberIn, READERS, RUNS, type RunMap, readMap } from "./run-map.js";

// A map stays for a grace period after it is replaced, and for as long as a reader pins it. Clocks
// decide only that: a reader whose runs are deleted all the same gets an error, never wrong data.
export const GRACE_MS = 60_000;
const PIN_LIFE_MS = 10 * GRACE_MS;

/** Keeps the runs of a map while a long read needs them. Returns a function that lets go. */
export function pinWhileReading(vault: Vault, revision: number, graceMs: number): () => void {
  let name: string | undefined;
  let work: Promise<unknown> = Promise.resolve();
  const replace = (next: string | undefined): void => {
    const old = name;
    name = next;
    // A reader may lack the right to write; then it has only the grace period.
    work = work
      .then(async () => {
        if (next) await vault.createJson(next, {});
        if (old) await vault.objects.delete([old]);
      })
      .catch(() => {});
  };
  const renew = (): void => {
    replace(`${READERS}${padded(revision)}-${Date.now() + PIN_LIFE_MS}-${randomId()}`);
    timer = setTimeout(renew, PIN_LIFE_MS / 4).unref();
  };
  let timer = setTimeout(renew, graceMs / 4).unref();
  return () => {
    clearTimeout(timer);
    if (name) replace(undefined);
  };
}

/** Deletes the maps and runs that no reader can need, and what failed write-backs left. */
export async function deleteOldRuns(vault: Vault, latest: RunMap, graceMs: number): Promise<void> {
  const { objects } = vault;
  const now = Date.now();
  const age = latest.recent.findIndex(({ time }) => time <= now - graceMs);
  if (age < 0) return;
  const pins = (await objects.ownNames(READERS)).filter((name) => numberIn(name) >= 0);
  // A time far ahead comes from a wrong clock, and must not keep a dead reader's runs for good.
  const lapsed = pins.filter((name) => {
    const leftMs = Number(name.split("-")[1]) - now;
    return leftMs < 0 || leftMs > 10 * PIN_LIFE_MS;
  });
  const pinned = pins.filter((name) => !lapsed.includes(name)).map(numberIn);
  const revision = Math.min(latest.revision - age, ...pinned);

  const oldest = revision === latest.revision ? latest : await readMap(vault, revision);
  // A writer that was held up can have created a map of this number again, with other runs in it.
  if (!oldest || oldest.recent[0]?.tag !== latest.recent[latest.revision - revision]?.tag) return;
  const kept = new Set(oldest.runs.flat().map(({ name }) => name));
  // A run is named after the map that it was written for. If it is not in this one, it is in no later one.
  const runs = (await objects.list(RUNS)).filter(
    ({ name }) => numberIn(name) <= revision && !kept.has(name),
  );
  const maps = (await objects.list(MAPS)).filter(({ name }) => numberIn(name) < revision);
  await objects.delete(maps.map(({ name }) => name));
  await objects.delete([...runs.map(({ name }) => name), ...lapsed]);
}
