import { rm } from "node:fs/promises";
import { type Coordinator, type Lease, Ledger, type Notes } from "@stillopen/core";
import { local } from "@stillopen/driver-local";
import { notesIn, Objects, PLAIN, Vault } from "@stillopen/objects";
import { createFolder } from "../disk.js";
import type { Layout } from "../layout.js";
import { segmentsOf } from "./segments.js";

/** A "backup" keeps the whole spool, and a "snapshot" has before images put in it. */
export type Role = "follower" | "backup" | "snapshot";

export function openCoordinator(layout: Layout): Promise<Coordinator> {
  createFolder(layout.folder);
  return local(layout.folder).openCoordinator?.() as Promise<Coordinator>;
}

export function notesOf(layout: Layout, timeline: string): Notes {
  return notesIn(new Vault(new Objects(local(layout.timeline(timeline))), PLAIN), "notes/");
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

/** Deletes the segments that no repository and no running backup needs. The last one stays. */
export async function retire(
  layout: Layout,
  timeline: string,
  coordinator: Coordinator,
): Promise<void> {
  // In this order: a backup takes its lease before it starts, and pins before it lets go.
  const segments = segmentsOf(layout, timeline);
  if (segments.length < 2 || (await coordinator.holders()).some(hasRole("backup"))) return;
  const needed = Math.min(...(await new Ledger(notesOf(layout, timeline)).pins()).values());
  for (const [index, segment] of segments.entries()) {
    const next = segments[index + 1];
    if (next === undefined || next > needed) return;
    await rm(layout.segment(timeline, segment), { force: true });
  }
}
