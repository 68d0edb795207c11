import { fingerprintOf } from "../location/identity.js";
import type { Place, Places } from "../location/place.js";
import type { HoldNote } from "../location/storage-note.js";

// A hold puts a small object in each location, and their fingerprints in storage's note.
export const HOLD_FOLDER = "holds/";
const FOLDERS = { data: HOLD_FOLDER, logs: "log/holds/" } as const;
type Side = keyof typeof FOLDERS;

export async function placeMarkers(places: Places, id: string): Promise<HoldNote["fingerprints"]> {
  // Those of earlier holders that died.
  await removeMarkers(places);
  const place = async (side: Side): Promise<string> => {
    await places[side].objects.create(FOLDERS[side] + id, Buffer.from(id));
    return fingerprintOf(places[side], FOLDERS[side] + id);
  };
  return { data: await place("data"), logs: await place("logs") };
}

export async function removeMarkers(
  places: Places,
  sides: readonly Side[] = ["logs", "data"],
): Promise<void> {
  for (const side of sides) await places[side].objects.deleteAll(FOLDERS[side]);
}

export function mayBeCopy(data: Place): Promise<boolean> {
  return data.holds(FOLDERS.data);
}

/** Whether one of the locations is a copy made under this hold, its original, or neither. */
export async function standingOf(
  places: Places,
  side: Side,
  hold: HoldNote,
): Promise<"copy" | "original" | "unmarked"> {
  const name = FOLDERS[side] + hold.id;
  if ((await places[side].objects.sizeOf(name)) === undefined) return "unmarked";
  return (await fingerprintOf(places[side], name)) === hold.fingerprints[side]
    ? "original"
    : "copy";
}
