// A versioned bucket can look empty or damaged while it still has every byte. Whoever gets such an error
// must hear of that, before they start afresh or give up.
import { damaged, isStillOpenError, type ObjectVersion, StillOpenError } from "@stillopen/core";
import { hasVersioning, type Objects } from "@stillopen/objects/internal";
import { isoOf } from "../restore/time.js";
import { isLater } from "./as-of.js";
import { KEYS, MANIFESTS, parsePublication } from "./manifest.js";
import type { Holdings } from "./place.js";
import { SOURCES } from "./source-records.js";

/** It only explains an error, so it reads no more of a long listing than this. */
const LOOKED_AT = 10_000;

/** An object whose bytes the bucket still has, under a delete or other bytes. */
interface Hidden {
  readonly name: string;
  readonly wasDeleted: boolean;
  /** Undefined where the server does not date a delete. */
  readonly time: number | undefined;
}

/** What was overwritten comes first, since StillOpen never does that, and then the latest deletes. */
async function hiddenIn(objects: Objects, prefix: string): Promise<Hidden[]> {
  if (!hasVersioning(objects.driver.objects)) return [];
  const versions = await objects.listVersions(prefix, LOOKED_AT).catch((error) => {
    if (isStillOpenError(error, "UNSUPPORTED", "ACCESS_DENIED", "STORAGE_FAILED")) return [];
    throw error;
  });
  const byName = new Map<string, ObjectVersion[]>();
  for (const each of versions) byName.set(each.name, [...(byName.get(each.name) ?? []), each]);
  const hidden = [...byName].flatMap(([name, all]): Hidden[] => {
    all.sort((a, b) => (isLater(a, b) ? 1 : -1));
    const [oldest, next] = all.slice(all.findIndex(({ size }) => size !== undefined));
    if (oldest?.size === undefined || oldest.isCurrent) return [];
    return [{ name, wasDeleted: next?.size === undefined, time: next?.time }];
  });
  return hidden.sort(
    (a, b) => Number(a.wasDeleted) - Number(b.wasDeleted) || (b.time ?? 0) - (a.time ?? 0),
  );
}

function sentenceOf({ name, wasDeleted, time }: Hidden): string {
  const what = `${wasDeleted ? "deleted" : "overwritten"}${time === undefined ? "" : ` at ${isoOf(time)}`}`;
  return `The bucket keeps older versions, such as one of ${JSON.stringify(name)}, which was ${what}. With asOf (--as-of TIME) it can be read as it was before.`;
}

/** Where older versions would explain an error. */
function prefixesFor({ code, message, details }: StillOpenError): string[] {
  if (["WRONG_PASSPHRASE", "NOT_ENCRYPTED", "NEWER_FORMAT"].includes(code)) return [KEYS];
  if (code === "REPOSITORY_NOT_FOUND" || code === "STORE_NOT_FOUND") return [KEYS];
  const isEmpty = code === "OUT_OF_RANGE" && /holds no backup|has no source/.test(message);
  if (isEmpty) return [MANIFESTS, `${SOURCES}names/`, SOURCES];
  if (code !== "DAMAGED") return [];
  const folder = /sources\/[0-9a-f]{16}\//.exec(message)?.[0] ?? "";
  if (typeof details.object === "string") return [folder + details.object, ""];
  return message.includes(KEYS) ? [KEYS, ""] : [""];
}

/** The same error, with a word on older versions if the repository at `top` has any that bear on it. */
export async function withOlderVersions(top: Objects, error: unknown): Promise<unknown> {
  if (!isStillOpenError(error) || !hasVersioning(top.driver.objects)) return error;
  // A plug-in's error may only have the name and the code of one of ours.
  if (!error.details || error.details.olderVersions) return error;
  const { code, message, hint, details, cause } = error;
  for (const prefix of prefixesFor(error)) {
    const [hidden] = await hiddenIn(top, prefix).catch(() => []);
    if (!hidden) continue;
    const facts = { ...details, olderVersions: true, hiddenAt: hidden.time };
    return new StillOpenError(code, `${message} ${sentenceOf(hidden)}`, {
      hint,
      cause,
      details: facts,
    });
  }
  return error;
}

/**
 * For a location that shows no backup: the error to give if it has had some, which no prune removed.
 * `access` is undefined where it shows no key either.
 */
export async function hiddenBackups(
  top: Objects,
  access: Holdings | undefined,
): Promise<StillOpenError | undefined> {
  let all = await hiddenIn(access?.vault.objects ?? top, access ? MANIFESTS : KEYS);
  if (all.length > 0 && access?.place) {
    // Prune removes all of a source that was deleted long ago, and leaves records of that.
    const { abandoned } = (await access.history()).leftovers;
    if (all.some(({ name }) => abandoned.has(parsePublication(name)?.id ?? ""))) return undefined;
  }
  if (all.length === 0 && access && !access.place && hasVersioning(top.driver.objects))
    all = (await top.holdsAnything(SOURCES)) ? [] : await hiddenIn(top, SOURCES);
  const [hidden] = all;
  if (!hidden) return undefined;
  return damaged(
    `${top.driver.location} shows no backup, but has had some. ${sentenceOf(hidden)}`,
    {
      hint: "If it was emptied on purpose, use a new prefix.",
      details: { olderVersions: true, hiddenAt: hidden.time },
    },
  );
}
