import { damaged, idSchema, locationGone, StillOpenError } from "@stillopen/core/internal";
import { HOLDS, PLAIN, randomId, SWAP_MARKERS, Vault, whatIsAt } from "@stillopen/objects/internal";
import * as v from "valibot";
import { whoIsPresent } from "../updater/presence.js";

import {
  checkLogOwner,
  movedError,
  namesEachOther,
  readHalf,
  writeHalf,
  wrongPairing,
} from "./pairing.js";
import { openLogParts, startLog } from "./parts.js";
import type { Place, Places } from "./place.js";

/** The first object of a store. Creating it decides who makes the store, and how. */
export const CLAIM = "store";
const claimSchema = v.object({ timeline: idSchema, by: v.picklist(["open", "restore"]) });
export type Identity = v.InferOutput<typeof claimSchema>;

export function readClaim(place: Place): Promise<Identity | undefined> {
  return new Vault(place.objects, PLAIN).readJson(CLAIM, claimSchema);
}

/** Differs between an object and a copy. A volume's snapshot differs only in where it is mounted. */
export async function fingerprintOf({ driver }: Place, name: string): Promise<string> {
  return `${(await driver.fingerprint?.(name)) ?? ""}@${driver.location}`;
}

export function fingerprintOfStore(data: Place): Promise<string> {
  return fingerprintOf(data, CLAIM);
}

function storeNotFound(location: string): StillOpenError {
  return new StillOpenError("STORE_NOT_FOUND", `There is no store at ${location}.`, {
    hint: "Check the location, and that its volume is mounted.",
  });
}

export function restoreIncomplete(location: string): StillOpenError {
  return new StillOpenError("RESTORE_INCOMPLETE", `The restore to ${location} has not finished.`, {
    hint: "Wait for it, or run the restore again.",
  });
}

export async function checkNotSwapping(data: Place): Promise<void> {
  if (!(await data.holds(SWAP_MARKERS))) return;
  throw new StillOpenError(
    "RESTORE_INCOMPLETE",
    `The store at ${data.location} is being replaced.`,
    {
      hint: "Wait for that, or finish it: run the restore again with replace (--replace).",
    },
  );
}

/**
 * A replacement in a bucket leaves the old home empty, which looks like a store with no commits, or a log
 * with no more. Whoever has found that after being held up would read nothing, and commit where nobody looks.
 */
export async function checkHomesAreCurrent(places: Places): Promise<void> {
  if (!places.distinct.some(({ hasHomes }) => hasHomes)) return;
  // In this order, since a marker goes only once the pointer is there.
  await checkNotSwapping(places.data);
  if ((await places.current()) !== places) throw locationGone(places.data.location);
}

export interface IdentifyOptions {
  /** Who makes the store if there is none. */
  readonly create: Identity["by"] | false;
  readonly moved?: boolean | undefined;
  /** The caller is going to `checkServers`, which can start here. */
  readonly probes?: boolean;
}

/**
 * Finds the store that these locations hold together, or makes it. Every step of making it can be
 * repeated by anyone, and the data location's half of the pairing comes last.
 */
export async function identify(places: Places, options: IdentifyOptions): Promise<Identity> {
  const { data, logs } = places;
  let [, claim] = await together(checkNotSwapping(data), readClaim(data));
  // In a bucket every step is a round trip, and the key takes longer still.
  const probing =
    claim && options.probes && data.driver.remote ? data.checkConditions(true) : undefined;
  const [first, early] = await together(
    claim && readHalf(data, "data"),
    // Read too early or in the wrong place, it is read again below.
    claim && logs === data ? readHalf(logs, "logs").catch(() => undefined) : undefined,
    probing,
  );
  let dataHalf = first;
  if (!claim || !dataHalf) {
    claim ??= await makeClaim(places, options.create);
    if (claim.by !== options.create) {
      dataHalf = await readHalf(data, "data");
      if (!dataHalf)
        throw (claim.by === "restore" ? restoreIncomplete : storeNotFound)(data.location);
    } else {
      const half = { timeline: claim.timeline, number: 1, format: 1 };
      const logHalf = await writeHalf(places, "logs", half);
      if (logHalf.timeline !== claim.timeline) throw logsInUse(places);
      await startLog(logs);
      dataHalf = await writeHalf(places, "data", half);
    }
  }

  const { timeline } = dataHalf;
  const isPair = early?.timeline === timeline && namesEachOther(places, dataHalf, early);
  const logHalf = checkLogOwner(
    places,
    timeline,
    dataHalf,
    isPair ? early : await readHalf(logs, "logs"),
  );
  if (!namesEachOther(places, dataHalf, logHalf)) {
    if (!options.moved) throw movedError(places, dataHalf, logHalf);
    await checkNobodyIsPresent(logs);
    await writeHalf(places, "logs", { ...logHalf, number: logHalf.number + 1 });
    await writeHalf(places, "data", { ...dataHalf, number: dataHalf.number + 1 });
  }
  return { timeline, by: claim.by };
}

/** As `Promise.all`, but none is left running, and the first in the list that failed gives the error. */
async function together<T extends unknown[]>(
  ...work: T
): Promise<{ [K in keyof T]: Awaited<T[K]> }> {
  for (const result of await Promise.allSettled(work))
    if (result.status === "rejected") throw result.reason;
  return Promise.all(work);
}

async function makeClaim(places: Places, by: Identity["by"] | false): Promise<Identity> {
  const obstacle = await findObstacle(places, by);
  if (obstacle || !by) {
    // What we saw may be the work of a process that is making this store right now.
    const claim = await readClaim(places.data);
    if (claim) return claim;
    throw obstacle ?? storeNotFound(places.data.location);
  }
  await checkServers(places);
  await new Vault(places.data.objects, PLAIN).createJson(CLAIM, { timeline: randomId(), by });
  return (await readClaim(places.data)) as Identity;
}

/** Commits rest on conditional creates, which some servers accept and then ignore. */
export async function checkServers(places: Places): Promise<void> {
  const remote = places.distinct.filter(({ driver }) => driver.remote);
  await Promise.all(remote.map((place) => place.checkConditions()));
}

/** Why a new store must not be made here, if there is a reason. */
async function findObstacle(
  places: Places,
  by: Identity["by"] | false,
): Promise<Error | undefined> {
  for (const place of places.distinct) {
    const { location } = place;
    const contents = await whatIsAt(place.objects);
    if (contents === "repository") {
      return new StillOpenError("STORE_NOT_FOUND", `${location} is a repository, not a store.`, {
        hint: "Check the order of the locations. To get a store from a repository, restore it.",
      });
    }
    if (contents === "nothing" || (contents === "other" && !by)) continue;
    if (contents === "other") return inOtherUse(location);
    if (place !== places.data) return logsInUse(places);
    if (contents === "store")
      return damaged(`The store at ${location} has lost its "${CLAIM}" object.`);
    const hint = "Give the store's data location, and this one with the logs option (--logs).";
    return wrongPairing(`${location} holds only the logs of a store.`, hint);
  }
  return undefined;
}

function inOtherUse(location: string): StillOpenError {
  return new StillOpenError("NOT_EMPTY", `${location} ${HOLDS.other}, and no store.`, {
    hint: "A store needs its locations to itself. Name a new or empty folder or prefix.",
  });
}

function logsInUse({ data, logs }: Places): StillOpenError {
  return wrongPairing(
    `${logs.location} belongs to a store whose data is not at ${data.location}.`,
    "Check that the data volume is mounted. If the data is lost, restore it with these as surviving logs, and give the new store a new log location.",
  );
}

/** If the old place is still in use, this is a copy and not a move. */
async function checkNobodyIsPresent(logs: Place): Promise<void> {
  const { coordinator, close } = await openLogParts(logs);
  const [holder] = await whoIsPresent(coordinator).finally(close);
  if (!holder) return;
  throw new StillOpenError(
    "LOCKED",
    `The store whose logs are at ${logs.location} is still open in ${holder.name}.`,
    {
      hint: "Close it in its old place before opening it as moved.",
    },
  );
}
