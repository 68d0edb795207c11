import type { Coordinator, Lease } from "@stillopen/core";

/** A "backup" keeps the spool while there is room, and a "snapshot" has before images put in it. */
export type Role = "follower" | "backup" | "snapshot";

/** A hint: the timeline, and the last position that was handed out. */
export const WITNESS = "witness";

/** The last position that was handed out on a timeline, as far as the hint tells. */
export async function witnessOf(coordinator: Coordinator, timeline: string): Promise<number> {
  const [witnessed, position] = (await coordinator.peek(WITNESS))?.split(" ") ?? [];
  return (witnessed === timeline && Number(position)) || 0;
}

/** Takes the first free lease of a role. A lease's file stays, so names are used again. */
export async function enter(
  coordinator: Coordinator,
  role: Role,
  info = "",
): Promise<{ name: string; lease: Lease }> {
  for (let slot = 0; ; slot++) {
    const name = `${role}-${slot}`;
    const lease = await coordinator.acquire(name, info);
    if (lease) return { name, lease };
  }
}

export function hasRole(role: Role): (holder: { readonly name: string }) => boolean {
  return ({ name }) => name.startsWith(`${role}-`);
}
