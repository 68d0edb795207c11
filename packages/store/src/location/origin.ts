import { ancestrySchema, padded, pointSchema } from "@stillopen/core/internal";
import * as v from "valibot";
import type { Place } from "./place.js";

// A restored store's logs say where they start, so that they are of use without its data even before
// its first backup. The point's stamp is the timeline's id.
const FOLDER = "log/notes/origin/";
const originSchema = v.object({ point: pointSchema, ancestry: ancestrySchema });
export type Origin = v.InferOutput<typeof originSchema>;

/** A restore that was cut short may have left one with another point. The highest revision counts. */
export async function writeOrigin(logs: Place, revision: number, origin: Origin): Promise<void> {
  await (await logs.vault()).createJson(FOLDER + padded(revision), origin);
}

/** For a refresh, which writes one at each step. */
export async function replaceOrigin(logs: Place, revision: number, origin: Origin): Promise<void> {
  const name = FOLDER + padded(revision);
  // A step that was cut short may have left another point under this revision.
  await logs.objects.delete([name]);
  await writeOrigin(logs, revision, origin);
  await logs.objects.delete((await logs.objects.ownNames(FOLDER)).filter((each) => each !== name));
}

export async function readOrigin(logs: Place, timeline: string): Promise<Origin | undefined> {
  const last = (await logs.objects.list(FOLDER)).findLast(({ name }) => /\/\d{15}$/.test(name));
  const origin = last && (await (await logs.vault()).requireJson(last.name, originSchema));
  return origin?.point.stamp === timeline ? origin : undefined;
}
