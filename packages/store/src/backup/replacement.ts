import { type Replacement, StillOpenError, type TargetWriter } from "@stillopen/core";
import { ObjectCoordinator, PLAIN, randomId, Vault } from "@stillopen/objects/internal";
import { identify, SWAP, SWAP_MARKERS } from "../location/identity.js";
import { readHalf, writeHalf } from "../location/pairing.js";
import { type LogParts, openLogParts, waitForLease } from "../location/parts.js";
import type { Place, Places } from "../location/place.js";
import { newHandleName, Presence, whoIsPresent } from "../updater/presence.js";
import { logsOf } from "./surviving-logs.js";

// It all happens in folders within the locations, since either may be a mount point.
const NEXT = "replacement";
const SWAP_LOCK = `${NEXT}/lock`;
const OLD_ONES_MOVED = "-aside";
/** What a store has at its top. Anything else there is the user's, or was set aside before. */
const OURS = /^(store$|(store-keys|pairing|data|log|holds)\/)/;

/** Locks a store, and lets another be restored beside it and then take its place. */
export async function openReplacement(
  places: Places,
  openWriter: (places: Places, signal: AbortSignal | undefined) => Promise<TargetWriter>,
): Promise<Replacement> {
  const next = places.under(NEXT);
  const [unfinished] = await places.data.objects.ownNames(SWAP_MARKERS);
  if (unfinished) {
    const aside = unfinished.slice(SWAP.length);
    const noWriter = (): never => {
      throw new StillOpenError("RESTORE_INCOMPLETE", "The last swap has to be finished first.");
    };
    const resume = (): Promise<string> => swap(places, aside.replace(OLD_ONES_MOVED, ""));
    return { logs: undefined, openWriter: noWriter, swap: resume, close: async () => {} };
  }

  const { timeline } = await identify(places, { create: false });
  const parts = await openLogParts(places.logs);
  try {
    await lock(parts, places.data.location);
  } catch (error) {
    await parts.close();
    throw error;
  }
  return {
    logs: logsOf(parts, timeline),
    async openWriter(signal) {
      for (const { objects } of places.distinct) await objects.deleteAll(`${NEXT}/`);
      return openWriter(next, signal);
    },
    async swap() {
      const aside = newAsideName();
      await places.data.objects.create(SWAP + aside, Buffer.from(aside));
      // From here the marker keeps everyone out, and our lease must not follow the files.
      await parts.close();
      return swap(places, aside);
    },
    close: parts.close,
  };
}

/** Such as "replaced-20300102t030405z-1a2b": an object's name has no capital or colon. */
function newAsideName(): string {
  const time = new Date().toISOString().replaceAll(/[-:]|\..*/g, "");
  return `replaced-${time.toLowerCase()}z-${randomId().slice(0, 4)}`;
}

async function lock({ coordinator }: LogParts, location: string): Promise<void> {
  const presence = await Presence.enter(coordinator, "replace", newHandleName());
  await presence.announce({ exclusive: true });
  // Across hosts, protect shows only by the lease under which it works.
  const other =
    (await whoIsPresent(coordinator)).find(({ slot }) => slot !== presence.slot)?.name ??
    (await coordinator.holders()).find(({ name }) => name.startsWith("protect-"))?.info;
  if (other === undefined) return;
  throw new StillOpenError("STORE_OPEN", `The store at ${location} is open in ${other}.`, {
    hint: "Stop everything that has it open, protect included, then replace it. Nothing was changed.",
  });
}

/** One at a time: a second swap beside the first would take the new files for the old. */
async function swap(places: Places, aside: string): Promise<string> {
  const { driver, objects } = places.under(SWAP_LOCK).logs;
  const coordinator =
    (await driver.openCoordinator?.()) ?? new ObjectCoordinator(new Vault(objects, PLAIN));
  try {
    await waitForLease(coordinator, "swap", undefined);
    if (await places.data.holds(SWAP + aside)) await exchange(places, aside);
  } finally {
    await coordinator.close();
  }
  await objects.deleteAll("");
  return places.under(aside).data.location;
}

/** Every step can be repeated. The markers say which files at the top are the old ones. */
async function exchange(places: Places, aside: string): Promise<void> {
  const markers = [SWAP + aside, SWAP + aside + OLD_ONES_MOVED] as const;
  const { objects } = places.data;
  if ((await objects.sizeOf(markers[1])) === undefined) {
    for (const place of places.distinct) await moveAll(place, "", `${aside}/`);
    await objects.create(markers[1], Buffer.from(aside));
  }
  for (const place of places.distinct) await moveAll(place, `${NEXT}/`, "");
  for (const moved of [places.afresh(), places.under(aside)]) await pairAgain(moved);
  for (const marker of markers) await objects.delete([marker]);
}

async function moveAll({ driver, objects }: Place, from: string, to: string): Promise<void> {
  for (const { name } of await objects.list(from)) {
    const rest = name.slice(from.length);
    if (!OURS.test(rest)) continue;
    if (driver.move) {
      await driver.move(name, to + rest);
    } else {
      const bytes = await objects.read(name);
      if (bytes) await objects.create(to + rest, bytes);
      await objects.delete([name]);
    }
  }
}

/** Where data and logs lie apart, each names the other's place, which has changed. */
async function pairAgain(places: Places): Promise<void> {
  if (places.data === places.logs) return;
  for (const side of ["logs", "data"] as const) {
    const half = await readHalf(places[side], side);
    if (half) await writeHalf(places, side, { ...half, number: half.number + 1 });
  }
}
