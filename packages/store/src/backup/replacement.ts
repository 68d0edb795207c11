import { type Replacement, StillOpenError, type TargetWriter } from "@stillopen/core";
import {
  ObjectCoordinator,
  Objects,
  PLAIN,
  randomId,
  SWAP_MARKERS,
  subfolderOf,
  Vault,
} from "@stillopen/objects/internal";
import { HOMES, homeFolderOf } from "../location/home.js";
import { identify } from "../location/identity.js";
import { readHalf, writeHalf } from "../location/pairing.js";
import { type LogParts, openLogParts, waitForLease } from "../location/parts.js";
import type { Place, Places } from "../location/place.js";
import { newHandleName, Presence, whoIsPresent } from "../updater/presence.js";
import { logsOf } from "./surviving-logs.js";

// It all happens in folders within the locations, since either may be a mount point. Each attempt
// restores to a folder of its own, where no late delete of an earlier one's files can reach.
const NEXT = "replacement";
const SWAP_LOCK = `${NEXT}/lock`;
const SWAP = "swap/";
const OLD_ONES_MOVED = "-aside";
/** What a store has at its top. Anything else there is the user's, or was set aside before. */
const OURS = /^(store$|(store-keys|pairing|data|log|holds)\/)/;

/** Locks a store, and lets another be restored beside it and then take its place. */
export async function openReplacement(
  places: Places,
  openWriter: (places: Places, signal: AbortSignal | undefined) => Promise<TargetWriter>,
): Promise<Replacement> {
  const [unfinished] = await places.data.objects.ownNames(SWAP_MARKERS);
  if (unfinished) {
    const noWriter = (): never => {
      throw new StillOpenError("RESTORE_INCOMPLETE", "The last swap has to be finished first.");
    };
    const resume = (): Promise<string> => swap(places, unfinished.replace(OLD_ONES_MOVED, ""));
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
  const aside = newAsideName();
  return {
    logs: logsOf(parts, timeline),
    async openWriter(signal) {
      for (const { objects, hasHomes } of places.distinct)
        if (!hasHomes) await objects.deleteAll(`${NEXT}/`);
      const next = places.map(({ top, hasHomes }) =>
        subfolderOf(top, (hasHomes ? "" : `${NEXT}/`) + homeFolderOf(aside)),
      );
      return openWriter(next, signal);
    },
    async swap() {
      const { data } = places;
      const marker = data.hasHomes ? await numberedName(data, aside) : SWAP + aside;
      await data.objects.create(marker, Buffer.from(aside));
      // From here the marker keeps everyone out, and our lease must not follow the files.
      await parts.close();
      return swap(places, marker);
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
async function swap(places: Places, marker: string): Promise<string> {
  const aside = marker.slice(SWAP.length).replace(/-for-\d+$/, "");
  const { driver, objects } = places.under(SWAP_LOCK).logs;
  const coordinator =
    (await driver.openCoordinator?.()) ?? new ObjectCoordinator(new Vault(objects, PLAIN));
  try {
    await waitForLease(coordinator, "swap", undefined);
    if (await places.data.holds(marker)) await exchange(places, marker, aside);
  } finally {
    await coordinator.close();
  }
  await objects.deleteAll("");
  return places.under(aside).data.location;
}

/** Every step can be repeated. The markers say whether the old store has been moved aside. */
async function exchange(places: Places, marker: string, aside: string): Promise<void> {
  const { objects } = places.data;
  const folder = homeFolderOf(aside);
  if ((await objects.sizeOf(marker + OLD_ONES_MOVED)) === undefined) {
    for (const place of places.distinct) await moveAll(place, place.objects, "", `${aside}/`);
    await objects.create(marker + OLD_ONES_MOVED, Buffer.from(aside));
  }
  // For each place where the new store has a home: what earlier stores and attempts have left in theirs.
  const litter = new Map<Place, string[]>();
  for (const place of places.distinct) {
    const inHomes = place.hasHomes ? await topOf(place).ownNames("live-") : [];
    const others = inHomes.filter((name) => !name.startsWith(`${folder}/`));
    if (others.length < inHomes.length)
      litter.set(
        place,
        others.filter((name) => HOMES.test(name)),
      );
    // An earlier release restored to the first of these folders itself.
    else
      for (const from of [NEXT, `${NEXT}/${folder}`])
        await moveAll(place, topOf(place), `${from}/`, "");
  }
  const arrived = places.map((place) => {
    const { top, location } = place;
    if (!litter.has(place)) return top;
    return { location, remote: top.remote, objects: subfolderOf(top, folder).objects };
  });
  for (const moved of [arrived, places.under(aside)]) await pairAgain(moved);
  // The data's pointer comes last, since it ends the swap.
  for (const place of [...litter.keys()].reverse()) {
    if ((await place.latestHome()).folder === folder) continue;
    // Format 1's release takes a pointer for the marker of an unfinished swap, and would end that by deleting
    // it. From a name with this suffix it works out a marker that does not exist, and changes nothing.
    const pointer = `${await numberedName(place, aside)}${OLD_ONES_MOVED}.home`;
    await place.objects.create(pointer, Buffer.from(aside));
  }
  for (const name of [marker, marker + OLD_ONES_MOVED]) await objects.delete([name]);
  for (const [place, names] of litter) await topOf(place).delete(names);
}

/** For the marker or the pointer of a place's next home. */
async function numberedName(place: Place, aside: string): Promise<string> {
  return `${SWAP}${aside}-for-${(await place.latestHome()).number + 1}`;
}

function topOf({ top, retry }: Place): Objects {
  return new Objects(top, retry);
}

/** Moves a store from a folder of `objects` to one at the place's top. */
async function moveAll(place: Place, objects: Objects, from: string, to: string): Promise<void> {
  for (const { name } of await objects.list(from)) {
    const rest = name.slice(from.length);
    if (!OURS.test(rest)) continue;
    if (place.top.move) {
      await place.top.move(name, to + rest);
    } else {
      const bytes = await objects.read(name);
      if (bytes) await topOf(place).create(to + rest, bytes);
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
