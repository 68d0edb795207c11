import { readdirSync } from "node:fs";
import { type Coordinator, idSchema, type Lease, type Notes } from "@stillopen/core/internal";
import { local } from "@stillopen/driver-local";
import { notesIn, Objects, PLAIN, Vault } from "@stillopen/objects/internal";
import * as v from "valibot";
import { createFolder, ifPresent } from "../files/index.js";
import type { StateLayout } from "./layout.js";

/** Turns and leases among the processes that use a state folder. It creates nothing until it is written to. */
export function coordinatorOf(layout: StateLayout): Promise<Coordinator> {
  return local(layout.folder).openCoordinator?.() as Promise<Coordinator>;
}

/** As `coordinatorOf`, once the state folder exists and belongs to the data's owner. */
export function openCoordinator(layout: StateLayout): Promise<Coordinator> {
  createFolder(layout.folder, layout.isStandIn ? undefined : layout.database);
  return coordinatorOf(layout);
}

export function timelinesIn(layout: StateLayout): string[] {
  return (ifPresent(() => readdirSync(layout.folder)) ?? []).filter((name) => v.is(idSchema, name));
}

export function notesOf(layout: StateLayout, timeline: string): Notes {
  const notes = notesIn(new Vault(new Objects(local(layout.timeline(timeline))), PLAIN), "notes/");
  // File managers and sync tools leave files of their own, such as Thumbs.db.
  const isNote = (name: string): boolean => /^[a-z0-9/-]+$/.test(name);
  return { ...notes, list: async (prefix) => (await notes.list(prefix)).filter(isNote) };
}

/** Takes the first free lease of a role. A lease's file stays, so names are used again. */
export async function enter<Role extends string>(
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

export function hasRole<Role extends string>(
  role: Role,
): (holder: { readonly name: string }) => boolean {
  return ({ name }) => name.startsWith(`${role}-`);
}
