import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type SessionPurpose, StillOpenError } from "@stillopen/core";
import { coordinatorOf, Place, standInsFor, timelinesIn } from "@stillopen/source-kit";
import {
  createFolder,
  hasInnerState,
  INNER_STATE,
  isMountPoint,
  isWritable,
  removeTree,
  visible,
  volumeOf,
} from "@stillopen/source-kit/files";

/**
 * Where a folder's state is kept. It has to last as long as the files do, and in a container only their volume
 * does. So it lies beside the folder if that place is on the volume and can be written, and otherwise within it.
 *
 * A folder of the user's stands in if it is on the same volume, if XDG_STATE_HOME names it, or if nothing else
 * can be written. That starts as a copy of the earlier state, and serves as long as it knows the folder.
 */
export async function placeState(beside: Place, purpose: SessionPurpose): Promise<Place> {
  const { engine, path } = beside;
  const standIns = standInsFor(path)
    .filter((folder) => !folder.startsWith(`${path}/`) && path !== "/")
    .map((folder) => new Place(engine, path, folder));
  for (const standIn of standIns) if (await standIn.identities.of(path)) return standIn;
  const inner = new Place(engine, path, join(path, INNER_STATE));
  const own = hasInnerState(path) ? inner : beside;
  if (purpose === "watch" || canKeepState(own) || (await isInUse(own))) return own;
  const hasLastingStandIn = standIns
    .slice(0, 1)
    .some(({ layout }) => process.env.XDG_STATE_HOME || volumeOf(layout.folder) === volumeOf(path));
  if (!existsSync(own.layout.folder) && !hasLastingStandIn && isWritable(path)) return inner;

  const standIn = standIns.find(({ layout }) =>
    visible(() => {
      createFolder(dirname(layout.folder));
      return isWritable(dirname(layout.folder));
    }),
  );
  if (!standIn) {
    throw new StillOpenError(
      "ACCESS_DENIED",
      `There is nowhere to keep the state of ${own.location}.`,
      {
        hint: "Make the folder above it writable, or set XDG_STATE_HOME to a folder outside it.",
      },
    );
  }
  if (timelinesIn(standIn.layout).length > 0) return standIn;
  createFolder(standIn.layout.folder);
  for (const id of visible(() => timelinesIn(own.layout)) ?? []) {
    const copy = standIn.layout.timeline(id);
    // Another user's state may be unreadable. The repository then asks before it takes this folder.
    await cp(own.layout.timeline(id), copy, { recursive: true }).catch(() => removeTree(copy));
  }
  return standIn;
}

function canKeepState({ path, layout }: Place): boolean {
  if (existsSync(layout.folder)) return isWritable(layout.folder);
  // Beside a volume that is read-only there is no worse a place than any other that the user has not named.
  const isBetterElsewhere =
    isMountPoint(path) && (isWritable(path) || !!process.env.XDG_STATE_HOME);
  return path !== "/" && isWritable(dirname(path)) && !isBetterElsewhere;
}

/** A second history must not begin while the first goes on. */
export async function isInUse({ layout }: Place): Promise<boolean> {
  const coordinator = await coordinatorOf(layout);
  const holders = await coordinator.holders().catch(() => []);
  await coordinator.close();
  return holders.length > 0;
}
