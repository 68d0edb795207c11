import { idSchema, padded, StillOpenError } from "@stillopen/core/internal";
import { PAIRING_FOLDERS, Vault } from "@stillopen/objects/internal";
import * as v from "valibot";
import type { Place, Places } from "./place.js";

/** A data location and a log location each hold one of these. The highest number counts. */
const halfSchema = v.object({
  timeline: idSchema,
  /** The other location, or null where they are one. */
  other: v.nullable(v.string()),
  /** The store's format, which the object is sealed in too. */
  format: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1)), 1),
});
export type Half = v.InferOutput<typeof halfSchema> & { readonly number: number };

type Side = keyof typeof PAIRING_FOLDERS;

export async function readHalf(place: Place, side: Side): Promise<Half | undefined> {
  const names = (await place.objects.list(PAIRING_FOLDERS[side])).map(({ name }) => name);
  const name = names.findLast((each) => /\/\d{15}$/.test(each));
  if (!name) return undefined;
  const half = await (await place.vault()).requireJson(name, halfSchema);
  return { ...half, number: Number(name.slice(PAIRING_FOLDERS[side].length)) };
}

/** Returns the half that is there afterwards, which is a rival's if the rival was first. */
export async function writeHalf(
  places: Places,
  side: Side,
  { timeline, number, format }: Omit<Half, "other">,
  other: string | null = otherOf(places, side),
): Promise<Half> {
  const { objects, keys } = await places[side].vault();
  const vault = new Vault(objects, { current: keys.current, find: (id) => keys.find(id), format });
  await vault.createJson(PAIRING_FOLDERS[side] + padded(number), { timeline, other, format });
  return (await readHalf(places[side], side)) as Half;
}

function otherOf({ data, logs }: Places, side: Side): string | null {
  if (data.location === logs.location) return null;
  return side === "data" ? logs.location : data.location;
}

export function wrongPairing(message: string, hint: string): StillOpenError {
  return new StillOpenError("WRONG_PAIRING", message, { hint });
}

/** Throws unless the log location belongs to this timeline. */
export function checkLogOwner(places: Places, timeline: string, data: Half, logs?: Half): Half {
  if (logs?.timeline === timeline) return logs;
  const expected = data.other ?? places.data.location;
  if (expected !== places.logs.location) {
    throw wrongPairing(
      `The store at ${places.data.location} keeps its logs at ${expected}, not at ${places.logs.location}.`,
      "Name that location with the logs option (--logs).",
    );
  }
  throw wrongPairing(
    `${places.logs.location} holds ${logs ? "another store's" : "no"} logs; it should hold those of the store at ${places.data.location}.`,
    "Check that the log volume is mounted. If the logs are lost, restore from a backup.",
  );
}

/** Whether each half names the other as it was reached now. */
export function namesEachOther(places: Places, data: Half, logs: Half): boolean {
  return data.other === otherOf(places, "data") && logs.other === otherOf(places, "logs");
}

export function movedError(places: Places, data: Half, logs: Half): StillOpenError {
  const was = `data at ${logs.other ?? places.logs.location} and logs at ${data.other ?? places.data.location}`;
  return wrongPairing(
    `This store has its ${was}, not data at ${places.data.location} and logs at ${places.logs.location}.`,
    "A copy must not share the original's other half. If it was moved, open it once with moved: true (--moved).",
  );
}
