import { padded, StillOpenError } from "@stillopen/core";
import type { Vault } from "@stillopen/objects";
import { listMarkers } from "./markers.js";

// What prune leaves for others to read. The names say it all.

/**
 * `<backup>-<time>-<prune>`: prune means to remove this backup, and will look once more first.
 * `<timeline>-<time>-<prune>-<last>` says the same of log up to that position.
 */
export const TOMBSTONES = "tombstones/";
/**
 * `<backup>-<time>`: prune has removed this backup before it had a receipt. If it is published after
 * all, it does not count. `<backup>-<time>-done` says the same of a finished one: a request that was
 * held up on its way, or is sent again, can bring back its manifest or its receipt.
 */
export const ABANDONED = "abandoned/";
/** Ends the name of the marker of a backup that was finished. */
export const DONE = "-done";
/** `<timeline>/<first>-<last>`: this part of the log was removed on purpose. */
export const CUTS = "cuts/";

export interface Cut {
  readonly timeline: string;
  readonly first: number;
  readonly last: number;
}

export function cutName({ timeline, first, last }: Cut): string {
  return `${CUTS}${timeline}/${padded(first)}-${last}`;
}

export function parseCut(name: string): Cut | undefined {
  const [, timeline, first, last] = /^cuts\/([0-9a-f]{16})\/(\d{15})-(\d+)$/.exec(name) ?? [];
  return timeline ? { timeline, first: Number(first), last: Number(last) } : undefined;
}

export interface Marker {
  readonly name: string;
  /** Of a backup, or of a timeline if `last` is set. */
  readonly id: string;
  readonly time: number;
  readonly last: number | undefined;
}

const MARKER =
  /^(?:tombstones|abandoned)\/([0-9a-f]{16})-(\d+)(?:-(?:done|[0-9a-f]{16})(?:-(\d+))?)?$/;

export function parseMarker(name: string): Marker | undefined {
  const [, id, time, last] = MARKER.exec(name) ?? [];
  return id ? { name, id, time: Number(time), last: last ? Number(last) : undefined } : undefined;
}

export async function readMarkers(vault: Vault, folder: string): Promise<Marker[]> {
  return (await listMarkers(vault, folder, parseMarker)).markers;
}

/** The backups that prune has its eye on, or has given up on. */
export async function doomedBackups(vault: Vault): Promise<Set<string>> {
  // In this order, since prune writes the second before it deletes the first.
  const markers = [
    ...(await readMarkers(vault, TOMBSTONES)),
    ...(await readMarkers(vault, ABANDONED)),
  ];
  return new Set(markers.map(({ id }) => id));
}

/** Deletes nothing. Where deletes are denied, it fails before anything is written that would stay. */
export function checkMayDelete(vault: Vault): Promise<void> {
  return vault.objects.delete([`${TOMBSTONES}none`]);
}

export function prunedMeanwhile(what: string): StillOpenError {
  return new StillOpenError("RETIRED", `A prune has removed ${what} meanwhile.`, {
    hint: "Run it again.",
  });
}
