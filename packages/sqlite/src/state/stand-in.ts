// A backup has to keep state, even of a database on a volume that is read-only or full. A folder of the
// user's then stands in for the state folder. It starts as a copy of that, and goes back once it can.
import { existsSync, lstatSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Coordinator, SessionPurpose, StillOpenError } from "@stillopen/core";
import { coordinatorOf, openCoordinator, standInsFor, timelinesIn } from "@stillopen/source-kit";
import {
  createFolder,
  hasRoom,
  ifPresent,
  isWritable,
  noRoom,
  roomAt,
  sizeAt,
  visible,
  withNewFile,
  writeAt,
} from "@stillopen/source-kit/files";
import { readOnly } from "../failure.js";
import { Layout } from "../layout.js";
import { workingBytes } from "./reserve.js";
import { WITNESS } from "./sharing.js";
import { revisionOf } from "./state-file.js";

const TURN_MS = 60_000;
/** In a stand-in: how far the state folder had come when it was copied. */
const ORIGIN = "origin";

/** Where a session is to keep its state. `own` is the layout with the folder beside the database. */
export async function placeState(own: Layout, purpose: SessionPurpose): Promise<Layout> {
  const candidates = standInsFor(own.database).map((folder) => new Layout(own.database, folder));
  const obstacle = obstacleTo(own);
  if (!obstacle && !candidates.some(({ folder }) => existsSync(folder))) return own;
  const coordinator = await coordinatorOf(own);
  try {
    // A second history must not begin while the first goes on.
    if ((await coordinator.holders()).length > 0) return own;
    const current = await currentOf(candidates, own, coordinator);
    if (!obstacle) return current ? await moveBack(current, own) : own;
    if (purpose === "protect") throw obstacle;
    if (current) return current;
    if (purpose === "watch" && existsSync(own.state)) return own;
    const standIn = candidates.find(canHold(own));
    if (!standIn) throw obstacle;
    const origin = Buffer.from(await progressOf(own, coordinator));
    rmSync(standIn.folder, { recursive: true, force: true });
    copyState(own, standIn);
    withNewFile(join(standIn.folder, ORIGIN), (fd) => writeAt(fd, 0, origin));
    return standIn;
  } finally {
    await coordinator.close();
  }
}

function obstacleTo(own: Layout): StillOpenError | undefined {
  const nearest = existsSync(own.folder) ? own.folder : dirname(own.folder);
  if (!isWritable(nearest)) return readOnly(own.database, "so no state can be kept beside it");
  const lacking = workingBytes(own) / 2 - roomAt(nearest).freeBytes;
  const isFull = lacking > 0 && lacking > bytesIn(own.folder) - sizeAt(own.state);
  return isFull ? noRoom(`the state of ${own.database}`) : undefined;
}

function canHold(own: Layout): (standIn: Layout) => boolean {
  const bytes = bytesIn(own.folder) + workingBytes(own);
  return ({ folder }) =>
    visible(() => {
      createFolder(dirname(folder));
      return isWritable(dirname(folder)) && hasRoom(roomAt(dirname(folder)), bytes);
    }) === true;
}

/** The stand-in that is ahead of the state folder, if there is one. */
async function currentOf(
  candidates: readonly Layout[],
  own: Layout,
  coordinator: Coordinator,
): Promise<Layout | undefined> {
  const progress = await progressOf(own, coordinator);
  return candidates.find(
    ({ folder }) => visible(() => readFileSync(join(folder, ORIGIN), "utf8")) === progress,
  );
}

async function progressOf(own: Layout, coordinator: Coordinator): Promise<string> {
  return `${revisionOf(own.state)} ${await coordinator.peek(WITNESS)}`;
}

async function moveBack(standIn: Layout, own: Layout): Promise<Layout> {
  const [from, to] = [await coordinatorOf(standIn), await openCoordinator(own)];
  try {
    if ((await from.holders()).length > 0) return standIn;
    const turn = await to.takeTurn(TURN_MS);
    try {
      // Another process may have been first.
      if (await currentOf([standIn], own, to)) copyState(standIn, own);
      rmSync(standIn.folder, { recursive: true, force: true });
    } finally {
      turn.end();
    }
    return own;
  } finally {
    await Promise.all([from.close(), to.close()]);
  }
}

/** The state file comes last, so that a copy which is cut short is made again. */
function copyState(from: Layout, to: Layout): void {
  const copyFile = (source: string, target: string): void => {
    const bytes = ifPresent(() => readFileSync(source));
    if (!bytes) return;
    const draft = join(to.folder, "copy-draft");
    createFolder(dirname(target));
    withNewFile(draft, (fd) => writeAt(fd, 0, bytes), { sync: true });
    renameSync(draft, target);
  };
  createFolder(to.folder);
  for (const id of timelinesIn(from)) {
    const names = filesIn(from.timeline(id));
    for (const name of names) copyFile(join(from.timeline(id), name), join(to.timeline(id), name));
  }
  copyFile(from.state, to.state);
}

function filesIn(folder: string): string[] {
  const names = ifPresent(() => readdirSync(folder, { recursive: true, encoding: "utf8" })) ?? [];
  return names.filter((name) => ifPresent(() => lstatSync(join(folder, name)))?.isFile());
}

function bytesIn(folder: string): number {
  return filesIn(folder).reduce((sum, name) => sum + sizeAt(join(folder, name)), 0);
}
