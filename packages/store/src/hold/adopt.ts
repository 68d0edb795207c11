import { endOf, ForwardRecovery, StillOpenError } from "@stillopen/core";
import type { Places } from "../location/place.js";
import { openHeldCopy } from "./copy.js";
import type { StoreCopy } from "./store-copy.js";

/** Restart recovery for a copy made under a hold, if this is one: it becomes a timeline of its own. */
export async function adoptIfCopy(places: Places): Promise<void> {
  const copy = await openHeldCopy(places);
  if (!copy) return;
  try {
    if (copy.becoming) await copy.become(copy.becoming);
    else await rollForward(copy);
  } finally {
    await copy.close();
  }
}

async function rollForward(copy: StoreCopy): Promise<void> {
  const { logs, state, location } = copy;
  const needsRecover = (why: string): StillOpenError =>
    new StillOpenError(
      "RESTORE_INCOMPLETE",
      `${location} is a copy made under a hold, and ${why}.`,
      {
        hint: "Roll it forward with recover, from the live logs or a repository; or name the copy of its logs.",
      },
    );
  if (!logs) throw needsRecover("has no logs with it");

  let { position } = state.point;
  for await (const batch of logs.log(state.point)) position = endOf(batch).position;
  if (position < copy.heldAt)
    throw needsRecover(`its logs end at position ${position}, before the hold`);
  if (copy.recovering && position !== copy.floor) throw needsRecover("its recovery was cut short");

  const recovery = new ForwardRecovery(copy, state, { supply: async (event) => copy.has(event) });
  try {
    await copy.begin(position, recovery);
    if (position > state.point.position) {
      for await (const batch of logs.log(state.point)) {
        await recovery.apply(batch, position);
        if (recovery.point.position >= position) break;
      }
    }
    const { ancestors, ...rest } = copy.ancestry;
    const fork = { timeline: copy.timeline, position, time: Date.now() };
    await copy.finish(await recovery.finish(), { ...rest, ancestors: [fork, ...ancestors] });
  } finally {
    await recovery.settle();
  }
}
