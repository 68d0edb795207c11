import type { Coordinator, Lease } from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import * as kit from "@stillopen/source-kit";

/** A "backup" keeps the spool while there is room, and a "snapshot" has before images put in it. */
export type Role = "follower" | "backup" | "snapshot";

/** A hint: the timeline, and the last position that was handed out. */
export const WITNESS = "witness";

/** A hint that is posted only to wake the followers. */
export const NEWS = "news";
/** A hint that differs once a snapshot has begun. It saves reading every lease in each turn. */
const LAST_SNAPSHOT = "last-snapshot";

/** Has every later turn put before images in the spool, until the lease is released. */
export async function enterSnapshot(coordinator: Coordinator): Promise<Lease> {
  const { lease } = await enter(coordinator, "snapshot");
  await coordinator.post(LAST_SNAPSHOT, randomId());
  return lease;
}

/** Returns a function that tells whether any snapshot is running. */
export function snapshotCheckOf(coordinator: Coordinator): () => Promise<boolean> {
  let ended: { hint: string | undefined } | undefined;
  return async () => {
    const hint = await coordinator.peek(LAST_SNAPSHOT);
    if (ended && ended.hint === hint) return false;
    const isRunning = (await coordinator.holders()).some(hasRole("snapshot"));
    ended = isRunning ? undefined : { hint };
    return isRunning;
  };
}

/** The last position that was handed out on a timeline, as far as the hint tells. */
export async function witnessOf(coordinator: Coordinator, timeline: string): Promise<number> {
  const [witnessed, position] = (await coordinator.peek(WITNESS))?.split(" ") ?? [];
  return (witnessed === timeline && Number(position)) || 0;
}

export const enter = kit.enter<Role>;
export const hasRole = kit.hasRole<Role>;
