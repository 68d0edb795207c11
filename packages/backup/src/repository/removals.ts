import type { ObjectInfo } from "@stillopen/core";
import { type Keys, randomId, type Vault } from "@stillopen/objects/internal";
import * as v from "valibot";
import { FORMAT_1_FOLDERS, parseFormat1Marker } from "./format-1.js";
import type { LogObject } from "./log-object.js";
import {
  type Removal,
  removalSchema,
  removalsOf,
  type Stage,
  type Subject,
} from "./removal-record.js";
import { doesNotOpen, SmallObjects } from "./small-objects.js";

const REMOVALS = "removals/";
const NAME = /^removals\/(proposed|final)-[0-9a-f]{16}$/;
/** A record that keeps being listed and cannot be read is gone. */
const LISTINGS = 8;

const records = new SmallObjects("removals", removalSchema, doesNotOpen);
/** For objects whose names say all. The seal covers the name, so one that opens is genuine. */
export const sealedNames = new SmallObjects("names", v.unknown(), doesNotOpen);
/** The handles that have found none of format 1's final markers. */
const withoutFormat1 = new WeakSet<Keys>();

export interface Removals {
  readonly genuine: readonly Removal[];
  /** The names of those that are damaged, or were made without the key. */
  readonly unopened: readonly string[];
  /** Whether any has been deleted since it was listed. What replaced it may not have been listed. */
  readonly outdated: boolean;
}

export function isRemovalName(name: string): boolean {
  return NAME.test(name);
}

export function newRemovalName(stage: Stage): string {
  return `${REMOVALS}${stage}-${randomId()}`;
}

export async function writeRemoval(
  vault: Vault,
  subject: Subject,
  time: number = Date.now(),
  name: string = newRemovalName("final"),
): Promise<void> {
  await vault.createJson(name, { subject, time });
}

/** With `quick`, format 1's folders are not listed again once they have been found empty. */
export async function readRemovals(
  vault: Vault,
  stage: Stage,
  { quick = false, afresh = false }: { quick?: boolean; afresh?: boolean | undefined } = {},
): Promise<Removals> {
  const found: Removals[] = [];
  for (const folder of quick && withoutFormat1.has(vault.keys) ? [] : FORMAT_1_FOLDERS[stage])
    found.push(
      await untilSettled(async () => openFormat1(vault, folder, await vault.objects.list(folder))),
    );
  if (stage === "final" && found.every(({ genuine }) => genuine.length === 0))
    withoutFormat1.add(vault.keys);
  else if (stage === "final") withoutFormat1.delete(vault.keys);
  found.push(await untilSettled(() => readRecords(vault, stage, afresh)));
  return {
    genuine: found.flatMap(({ genuine }) => genuine),
    unopened: found.flatMap(({ unopened }) => unopened),
    outdated: false,
  };
}

/** Format 1's markers among all that a listing of a prefix has shown. */
export async function openFormat1(
  vault: Vault,
  within: string,
  listed: readonly ObjectInfo[],
): Promise<Removals> {
  const markers = listed.filter(({ name }) => parseFormat1Marker(name));
  const { values, failures } = await sealedNames.read(vault, within, markers);
  return {
    genuine: [...values.keys()].flatMap((name) => parseFormat1Marker(name) ?? []),
    unopened: [...failures.keys()].sort(),
    outdated: values.size + failures.size < markers.length,
  };
}

async function listRecords(vault: Vault, stage: Stage): Promise<ObjectInfo[]> {
  return (await vault.objects.listPart(`${REMOVALS}${stage}-`, { namesOnly: true })).filter(
    ({ name }) => NAME.test(name),
  );
}

async function readRecords(vault: Vault, stage: Stage, afresh: boolean): Promise<Removals> {
  const listed = await listRecords(vault, stage);
  const { values, failures } = await records.read(vault, REMOVALS + stage, listed, afresh);
  return {
    genuine: [...values].map(([name, { subject, time }]) => ({ ...subject, name, time })),
    unopened: [...failures.keys()].sort(),
    outdated: values.size + failures.size < listed.length,
  };
}

async function untilSettled(read: () => Promise<Removals>): Promise<Removals> {
  for (let listings = 1; ; listings++) {
    const found = await read();
    if (!found.outdated || listings === LISTINGS) return found;
  }
}

export async function bundleRemovals(vault: Vault, mayDelete: boolean): Promise<void> {
  await records.bundle(vault, await listRecords(vault, "final"), mayDelete);
}

/** Tells which log objects these final removals take back, as opposed to those that were pruned. */
export function withdrawalsIn(removals: readonly Removal[]): (object: LogObject) => boolean {
  const names = new Set(removalsOf("upload", removals).flatMap(({ objects }) => objects));
  const terms = removalsOf("earlier-terms", removals);
  /** By timeline and term: the position past which that term's objects do not count. */
  const limits = new Map<string, number>();
  const limitOf = (timeline: string, term: number): number => {
    const key = `${timeline}/${term}`;
    const limit =
      limits.get(key) ??
      terms.reduce(
        (least, each) =>
          each.timeline === timeline && each.term > term ? Math.min(least, each.after) : least,
        Number.POSITIVE_INFINITY,
      );
    limits.set(key, limit);
    return limit;
  };
  return ({ name, timeline, term, end }) =>
    (names.size > 0 && names.has(name)) ||
    (term !== undefined && end.position > limitOf(timeline, term));
}

/** The backups that a prune means to remove, or has removed. */
export async function doomedBackups(vault: Vault): Promise<Set<string>> {
  // In this order, since prune writes the final record before it deletes the proposal.
  const [proposed, final] = [
    await readRemovals(vault, "proposed"),
    await readRemovals(vault, "final"),
  ];
  return new Set(removalsOf("backup", [...proposed.genuine, ...final.genuine]).map(({ id }) => id));
}

/** Deletes nothing. Where deletes are denied, it fails before anything is written that would stay. */
export function checkMayDelete(vault: Vault): Promise<void> {
  return vault.objects.delete([`${REMOVALS}none`]);
}
