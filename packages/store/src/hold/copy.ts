import { endOf, isStillOpenError, type SurvivingLogs } from "@stillopen/core";
import { whatIsAt } from "@stillopen/objects/internal";
import { logsOf } from "../backup/surviving-logs.js";

import { readClaim } from "../location/identity.js";
import { readHalf, wrongPairing } from "../location/pairing.js";
import {
  type LogParts,
  openLogParts,
  openStorage,
  RESTORE_LEASE,
  waitForLease,
} from "../location/parts.js";
import type { Places } from "../location/place.js";
import { type HoldNote, headOf, readNote } from "../location/storage-note.js";
import { whoIsPresent } from "../updater/presence.js";
import { mayBeCopy, standingOf } from "./marker.js";
import { StoreCopy } from "./store-copy.js";

/** The copy at these locations, or undefined if there is none. One process at a time gets it. */
export async function openHeldCopy(
  places: Places,
  signal?: AbortSignal,
): Promise<StoreCopy | undefined> {
  const { data, logs } = places;
  const claim = (await mayBeCopy(data)) ? await readClaim(data) : undefined;
  if (!claim) return undefined;
  const storage = await openStorage(data);

  const look = async () => {
    const head = await headOf(storage);
    const note = readNote(head, claim, data.location);
    const { hold } = note;
    if (!hold || (await standingOf(places, "data", hold)) !== "copy") return undefined;
    return { revision: head.revision, note, hold, logsAre: await logStandingOf(places, hold) };
  };
  const find = async (): ReturnType<typeof look> => {
    const found = await look();
    if (found?.logsAre !== "foreign") return found;
    // Another process may have been making a store of it during that look.
    if ((await headOf(storage)).revision !== found.revision) return find();
    throw wrongPairing(
      `${data.location} is a copy made under a hold, and ${logs.location} is not a copy of its logs.`,
      "Give it a copy of the logs, or recover it: with the live logs as surviving logs, and a new log location.",
    );
  };

  let parts: LogParts | undefined;
  let copy: StoreCopy | undefined;
  try {
    if (!(await find())) return undefined;
    parts = await openLogParts(logs);
    const { coordinator } = parts;
    // Locks are never copied, so this is the original, reached by another path.
    if (coordinator.exclusiveTurns && (await whoIsPresent(coordinator)).length > 0)
      return undefined;
    await waitForLease(coordinator, RESTORE_LEASE, signal);
    const found = await find();
    if (!found) return undefined;
    const timeline = (await readHalf(data, "data"))?.timeline ?? claim.timeline;
    const own =
      found.logsAre === "copied"
        ? asCopied(logsOf(parts, timeline), found.hold.position)
        : undefined;
    copy = new StoreCopy({ places, storage, parts, timeline, logs: own, ...found });
    return copy;
  } finally {
    if (!copy) await Promise.allSettled([storage.close(), parts?.close()]);
  }
}

/** The log location is about to be wiped, so it must be a copy too, or new. */
async function logStandingOf(
  places: Places,
  hold: HoldNote,
): Promise<"copied" | "new" | "foreign"> {
  if ((await standingOf(places, "logs", hold)) === "copy") return "copied";
  const half = await readHalf(places.logs, "logs");
  if (half) return half.timeline === hold.becoming ? "new" : "foreign";
  const unused = places.logs === places.data || (await whatIsAt(places.logs.objects)) === "nothing";
  return unused ? "new" : "foreign";
}

/** Logs that were copied one by one while they grew: past the hold, the first hole ends them. */
function asCopied(logs: SurvivingLogs, heldAt: number): SurvivingLogs {
  return {
    ...logs,
    async *log(after) {
      let { position } = after;
      try {
        for await (const batch of logs.log(after)) {
          // The folder of pieces may have been copied before a large clear or undo wrote to it.
          for (const { pieces } of batch.commits)
            if (pieces && position >= heldAt) for await (const _ of pieces.read());
          position = endOf(batch).position;
          yield batch;
        }
      } catch (error) {
        if (!isStillOpenError(error, "DAMAGED") || position < heldAt) throw error;
      }
    },
  };
}
