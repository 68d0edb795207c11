import { readdirSync } from "node:fs";
import { type Coordinator, idSchema, type Lease, type Notes } from "@stillopen/core";
import { local } from "@stillopen/driver-local";
import { notesIn, Objects, PLAIN, Vault } from "@stillopen/objects";
import * as v from "valibot";
import { createFolder, ifPresent } from "../disk.js";
import type { Layout } from "../layout.js";

/** A "backup" keeps the spool while there is room, and a "snapshot" has before images put in it. */
export type Role = "follower" | "backup" | "snapshot";

export const RESTORE_LEASE = "restore";
/** A hint: the timeline, and the last position that was handed out. */
export const WITNESS = "witness";

/** It creates nothing until it is written to. */
export function coordinatorOf(layout: Layout): Promise<Coordinator> {
  return local(layout.folder).openCoordinator?.() as Promise<Coordinator>;
}

export function openCoordinator(layout: Layout): Promise<Coordinator> {
  createFolder(layout.folder, layout.isStandIn ? undefined : layout.database);
  return coordinatorOf(layout);
}

/** The last position that was handed out on a timeline, as far as the hint tells. */
export async function witnessOf(coordinator: Coordinator, timeline: string): Promise<number> {
  const [witnessed, position] = (await coordinator.peek(WITNESS))?.split(" ") ?? [];
  return (witnessed === timeline && Number(position)) || 0;
}

export function timelinesIn(layout: Layout): string[] {
  return (ifPresent(() => readdirSync(layout.folder)) ?? []).filter((name) => v.is(idSchema, name));
}

export function notesOf(layout: Layout, timeline: string): Notes {
  const notes = notesIn(new Vault(new Objects(local(layout.timeline(timeline))), PLAIN), "notes/");
  // File managers and sync tools leave files of their own, such as Thumbs.db.
  const isNote = (name: string): boolean => /^[a-z0-9/-]+$/.test(name);
  return { ...notes, list: async (prefix) => (await notes.list(prefix)).filter(isNote) };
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
