// A restore into a folder that cannot be renamed builds within it, and then moves each entry up. One rename
// decides: before it the folder counts as empty, and after it whoever comes next finishes the moves.
// A replacement does the same, and its first moves take the old entries out of the way.
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  writeFileSync,
} from "node:fs";
import { join, relative } from "node:path";
import { decodeJson, naturalSchema, StillOpenError } from "@stillopen/core/internal";
import { namesIn } from "@stillopen/driver-local/internal";
import { randomId } from "@stillopen/objects";
import * as v from "valibot";
import {
  ARRIVING,
  BUILDING,
  copyAccess,
  isDataIn,
  isHalfFilled,
  isWritable,
  LEAVING,
  LOST_AND_FOUND,
  mountWithin,
  removeTree,
  syncFolderSync,
  visible,
} from "../files/index.js";
import { Aside } from "../state/set-aside.js";
import type { Place } from "./place.js";

const OWNER_MAY_WRITE = 0o200;
const STICKY = 0o1000;
/** In the new timeline's state: the modes of the folders that have to be opened up to be moved. */
const MODES = "modes";
const modesSchema = v.array(v.tuple([v.string(), naturalSchema]));

/** Names have one character for each byte, since they need not be UTF-8. */
function within(folder: string, name: string): Buffer {
  return Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(name, "latin1")]);
}

/** A mount would move aside with the old files, and be deleted with them, or hide the restored ones once it is back. */
export function checkHasNoMount(path: string): void {
  const mount = mountWithin(path);
  if (mount === undefined) return;
  throw new StillOpenError(
    "UNSUPPORTED",
    `${JSON.stringify(relative(path, mount))} in ${path} is a mount point, and cannot be set aside.`,
    { hint: "Unmount it, or restore to a new folder and copy from there. Nothing was changed." },
  );
}

/** Throws unless every entry of a folder can be moved out of a replacement's way. */
export function checkCanEmpty(path: string): void {
  const [top, user] = [lstatSync(path), process.geteuid?.()];
  if (user === 0) return;
  for (const name of readdirSync(path, "latin1").filter((each) => isDataIn(path, each))) {
    const entry = within(path, name);
    const stats = lstatSync(entry, { throwIfNoEntry: false });
    if (!stats || stats.uid === user) continue;
    const isGuarded =
      (stats.isDirectory() && !isWritable(entry)) ||
      ((top.mode & STICKY) !== 0 && top.uid !== user);
    if (!isGuarded) continue;
    throw new StillOpenError(
      "ACCESS_DENIED",
      `${JSON.stringify(Buffer.from(name, "latin1").toString())} in ${path} is another user's, and cannot be set aside.`,
      { hint: "Run this as that user, or as root. Nothing was changed." },
    );
  }
}

/** The step after which the restore has happened. */
export function startFilling({ layout, path }: Place, timeline: string, replaces: boolean): void {
  const modes = readdirSync(layout.restoredFile, "latin1").flatMap((name) => {
    const stats = lstatSync(within(layout.restoredFile, name));
    return stats.isDirectory() && !(stats.mode & OWNER_MAY_WRITE) ? [[name, stats.mode]] : [];
  });
  writeFileSync(join(layout.timeline(timeline), MODES), JSON.stringify(modes), { flush: true });
  syncFolderSync(layout.timeline(timeline));
  // A kill just below can have left it, empty.
  visible(() => rmdirSync(join(path, LEAVING)));
  if (replaces) {
    mkdirSync(join(path, LEAVING), 0o700);
    syncFolderSync(path);
  }
  renameSync(layout.restoredFile, join(path, ARRIVING));
  syncFolderSync(path);
}

/** Does the moves that are left, if there are any. Returns where it has set old entries aside. Call it within a turn. */
export async function fill(place: Place): Promise<string | undefined> {
  const { layout, path, identities } = place;
  if (!isHalfFilled(path)) return undefined;
  let setAside: string | undefined;
  const arriving = join(path, ARRIVING);
  const [identity, names] = [await identities.of(arriving), readdirSync(arriving, "latin1")];
  if (identity?.isStaged) {
    const noted = join(layout.timeline(identity.timeline), MODES);
    const modes = new Map(decodeJson(modesSchema, readFileSync(noted), noted));
    if (existsSync(join(path, LEAVING))) setAside = await empty(place.filled());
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
  return setAside;
}

/** No new entry is moved up until the old ones' folder has its lasting name, so all that is here is old. */
async function empty({ layout, path, identities }: Place): Promise<string> {
  const leaving = join(path, LEAVING);
  for (const name of readdirSync(path, "latin1").filter((each) => isDataIn(path, each))) {
    const [from, to] = [within(path, name), within(leaving, name)];
    const stats = lstatSync(from);
    const isLocked = stats.isDirectory() && !isWritable(from);
    if (isLocked) chmodSync(from, stats.mode | OWNER_MAY_WRITE);
    renameSync(from, to);
    if (isLocked) chmodSync(to, stats.mode);
  }
  for (const folder of [leaving, path]) syncFolderSync(folder);
  // State that lies outside may be on another file system, and stays where it is.
  const old = layout.isInner ? await identities.of(path) : undefined;
  const aside = new Aside(layout, old ? [old.timeline] : []);
  aside.takeFiles(({ database }) => {
    renameSync(leaving, database);
    copyAccess(path, database);
  });
  aside.takeTimelines();
  return aside.folder;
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
      hint: `The rest of its files are in ${ARRIVING} there. If ${LEAVING} is there too, move the old files into it first. Then move the new ones up and remove their folder, or empty the target and restore again.`,
    },
  );
}
