import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { dirname } from "node:path";
import { type SessionPurpose, StillOpenError } from "@stillopen/core";
import { coordinatorOf, Place, standInsFor, timelinesIn } from "@stillopen/source-kit";
import {
  createFolder,
  isMountPoint,
  isWritable,
  removeTree,
  visible,
} from "@stillopen/source-kit/files";

/**
 * Where a folder's state is kept: beside it, and never in it. If nothing can be written there, a folder of
 * the user's stands in. That starts as a copy of the state beside it, and serves as long as it knows the folder.
 */
export async function placeState(own: Place, purpose: SessionPurpose): Promise<Place> {
  const standIns = standInsFor(own.path)
    .filter((folder) => !folder.startsWith(`${own.path}/`) && own.path !== "/")
    .map((folder) => new Place(own.engine, own.path, folder));
  for (const standIn of standIns) if (await standIn.identities.of(own.path)) return standIn;
  if (purpose === "watch" || canKeepState(own) || (await isInUse(own))) return own;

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
  // What lies beside a container's volume goes with the container, so a place that the user has named is better.
  return (
    path !== "/" && isWritable(dirname(path)) && !(process.env.XDG_STATE_HOME && isMountPoint(path))
  );
}

/** A second history must not begin while the first goes on. */
async function isInUse({ layout }: Place): Promise<boolean> {
  const coordinator = await coordinatorOf(layout);
  const holders = await coordinator.holders().catch(() => []);
  await coordinator.close();
  return holders.length > 0;
}
