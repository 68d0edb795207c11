// A restore into a folder that cannot be renamed builds within it, and then moves each entry up. One rename
// decides: before it the folder counts as empty, and after it whoever comes next finishes the moves.
import {
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { StillOpenError } from "@stillopen/core";
import { namesIn } from "@stillopen/driver-local/internal";
import { randomId } from "@stillopen/objects";
import {
  ARRIVING,
  BUILDING,
  isHalfFilled,
  LOST_AND_FOUND,
  removeTree,
  syncFolderSync,
  visible,
} from "../files/index.js";
import type { Place } from "./place.js";

const OWNER_MAY_WRITE = 0o200;
/** In the new timeline's state: the modes of the folders that have to be opened up to be moved. */
const MODES = "modes";

/** Names have one character for each byte, since they need not be UTF-8. */
function within(folder: string, name: string): Buffer {
  return Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(name, "latin1")]);
}

/** The step after which the restore has happened. */
export function startFilling({ layout, path }: Place, timeline: string): void {
  const modes = readdirSync(layout.restoredFile, "latin1").flatMap((name) => {
    const stats = lstatSync(within(layout.restoredFile, name));
    return stats.isDirectory() && !(stats.mode & OWNER_MAY_WRITE) ? [[name, stats.mode]] : [];
  });
  writeFileSync(join(layout.timeline(timeline), MODES), JSON.stringify(modes), { flush: true });
  syncFolderSync(layout.timeline(timeline));
  renameSync(layout.restoredFile, join(path, ARRIVING));
  syncFolderSync(path);
}

/** Does the moves that are left, if there are any. Call it within a turn. */
export async function fill({ layout, path, identities }: Place): Promise<void> {
  if (!isHalfFilled(path)) return;
  const arriving = join(path, ARRIVING);
  const [identity, names] = [await identities.of(arriving), readdirSync(arriving, "latin1")];
  if (identity?.isStaged) {
    const noted = readFileSync(join(layout.timeline(identity.timeline), MODES), "utf8");
    const modes = new Map<string, number>(JSON.parse(noted));
    for (const name of names) {
      const [from, to, mode] = [within(arriving, name), within(path, name), modes.get(name)];
      // A folder takes the place of an empty one only.
      if (name !== LOST_AND_FOUND && visible(() => lstatSync(to))) throw halfRestored(path);
      // Nobody but root can move a folder that they may not write to.
      if (mode !== undefined) chmodSync(from, mode | OWNER_MAY_WRITE);
      renameSync(from, to);
    }
    for (const [name, mode] of modes)
      if (visible(() => lstatSync(within(path, name)))?.isDirectory())
        chmodSync(within(path, name), mode);
    for (const folder of [arriving, path]) syncFolderSync(folder);
    await identities.save(identity);
  } else if (names.length > 0) throw halfRestored(path);
  rmdirSync(arriving);
  clearBuilds(path);
  syncFolderSync(path);
}

/**
 * Removes what other restores have built in a folder. One in another container shares no lock with us, and may
 * still be at work. Its build is renamed first, so that it fails and cannot install what is left.
 */
export function clearBuilds(path: string): void {
  const building = join(path, BUILDING);
  if (lstatSync(building, { throwIfNoEntry: false })?.isDirectory()) {
    for (const name of namesIn(building))
      renameSync(join(building, name), join(building, randomId()));
  }
  removeTree(building);
}

/** After a restore that has failed. */
export function tidyBuilds(path: string): void {
  visible(() => rmdirSync(join(path, BUILDING)));
}

function halfRestored(path: string): StillOpenError {
  return new StillOpenError(
    "NOT_EMPTY",
    `A restore to ${path} was cut short, and cannot be finished.`,
    {
      hint: `The rest of its files are in ${ARRIVING} there. Move them up and remove that folder, or empty the target and restore again.`,
    },
  );
}
