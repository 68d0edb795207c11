import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { Coordinator } from "@stillopen/core";
import { hasCode } from "@stillopen/driver-local/internal";
import { swapSync, syncFolderSync } from "../files/index.js";
import { removeTree } from "../files/remove-tree.js";
import { inTurn, waitToRestore } from "../state/install.js";
import type { StateLayout } from "../state/layout.js";
import { Aside } from "../state/set-aside.js";
import { fill } from "./fill.js";
import type { Place } from "./place.js";

/** Where data lies for a moment. After a kill it may be the old data, so it is never discarded unexamined. */
const inTransit = ({ folder }: StateLayout): [string, string] => [
  join(folder, "exchanged"),
  join(folder, "displaced"),
];

/** Puts the restored folder in the place of the old one, which `settle` then sets aside. */
export function swapIn(layout: StateLayout): void {
  const [exchanged, displaced] = inTransit(layout);
  renameSync(layout.restoredFile, exchanged);
  for (const folder of [layout.restoring, layout.folder]) syncFolderSync(folder);
  try {
    // In one step, so that no app finds the path empty and starts a new database there.
    swapSync(exchanged, layout.database);
  } catch (error) {
    if (!(["EINVAL", "ENOSYS", "ENOTSUP"] as const).some((code) => hasCode(error, code)))
      throw error;
    renameSync(layout.database, displaced);
    renameSync(exchanged, layout.database);
  }
}

/** Ends a restore, however far it came. Returns where it has set old data aside, if there was any. */
export async function settle(place: Place): Promise<string | undefined> {
  const { layout, identities } = place;
  await fill(place);
  const installed = await identities.of(layout.database);
  if (installed?.isStaged) await identities.save(installed);
  let setAside: string | undefined;
  for (const path of inTransit(layout).filter((each) => existsSync(each))) {
    const identity = await identities.of(path);
    if (identity?.isStaged) {
      renameSync(path, join(layout.folder, "discarded"));
      continue;
    }
    const aside = new Aside(layout, identity ? [identity.timeline] : []);
    aside.takeFiles(({ database }) => renameSync(path, database));
    aside.takeTimelines();
    setAside = aside.folder;
  }
  for (const path of [join(layout.folder, "discarded"), layout.restoring]) removeTree(path);
  for (const timeline of await identities.staged()) removeTree(layout.timeline(timeline));
  return setAside;
}

/** Waits until no restore, and no backup by path, is at work here. That lasts until the coordinator is closed. */
export async function takeCharge(place: Place, signal?: AbortSignal): Promise<Coordinator> {
  const coordinator = await waitToRestore(place.layout, signal);
  try {
    await inTurn(coordinator, () => settle(place));
    return coordinator;
  } catch (error) {
    await coordinator.close();
    throw error;
  }
}

/** Finishes a restore that was killed as it filled a folder, or waits for one that is still doing so. */
export async function finishFilling(place: Place): Promise<void> {
  await (await takeCharge(place)).close();
}
