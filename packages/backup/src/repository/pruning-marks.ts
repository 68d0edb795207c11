import { padded, StillOpenError } from "@stillopen/core";
import type { Vault } from "@stillopen/objects";

// What prune leaves for others to read. The names say it all.

/** `<backup>-<time>-<prune>`: prune means to remove this backup, and will look once more first. */
export const TOMBSTONES = "tombstones/";
/** `<backup>-<time>`: prune has removed this unfinished backup. If it is published after all, it does not count. */
export const ABANDONED = "abandoned/";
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

export function parseMarker(name: string): { backup: string; time: number } {
  const [backup = "", time] = name.slice(name.indexOf("/") + 1).split("-");
  return { backup, time: Number(time) };
}

/** The backups that prune has its eye on, or has given up on. */
export async function doomedBackups(vault: Vault): Promise<Set<string>> {
  // In this order, since prune writes the second before it deletes the first.
  const names = [
    ...(await vault.objects.list(TOMBSTONES)),
    ...(await vault.objects.list(ABANDONED)),
  ];
  return new Set(names.map(({ name }) => parseMarker(name).backup));
}

export function prunedMeanwhile(what: string): StillOpenError {
  return new StillOpenError("RETIRED", `A prune has removed ${what} meanwhile.`, {
    hint: "Run it again.",
  });
}
