import { list, type Outcome, type Repository, restore } from "@stillopen/backup";
import type { Driver, ErrorCode } from "@stillopen/core";
import { isStillOpenError, openStore } from "@stillopen/store";
import { readOfAll } from "../model/records.js";
import type { Scene } from "../scene.js";
import { Violation } from "../violation.js";
import type { Actor } from "./actor.js";
import { contentsOf, SETS } from "./contents.js";
import { LATEST, listedPoint, type Wish } from "./wishes.js";

/** Restores, and tells the history what the new store holds. */
export async function restoreAndRead(
  scene: Scene,
  repository: Repository,
  wish: Wish,
  target = scene.place("disk", "target"),
): Promise<void> {
  const { history } = scene;
  const { survivingLogs, ...point } = wish.goal;
  const who = scene.label(`restore ${JSON.stringify(point)}`);
  const latest = survivingLogs ? history.highest : history.archived;
  const least = wish.position ?? (point.at === undefined ? latest : 0);
  const secrecy = target.remote || survivingLogs?.remote ? scene.secrecy : {};
  let whole = true;
  const result = await restore(repository, target, { ...secrecy, ...wish.goal }).catch((error) => {
    const ambiguous = point.at !== undefined && scene.nemesis.hasStruck("clock jump");
    if (ambiguous && isStillOpenError(error, "OUT_OF_RANGE")) return undefined;
    // An unlogged load is in no log. A backup, though, has every load up to its end.
    const promised = point.backup || (wish.supplied && !scene.isTidied);
    if (!isStillOpenError(error, "RECOVERY_PENDING") || promised) throw error;
    whole = false;
    return error.details.result as Outcome;
  });
  if (!result) return;
  history.times.note(who, result);
  if (point.at !== undefined)
    history.times.stopped(who, point.at, result, scene.isTidied ? 0 : (wish.reach ?? 0));
  const position = await readTarget(scene, who, target, least, whole);
  if (position !== result.position || position !== (wish.position ?? position))
    throw new Violation("restore", `${who} reports ${result.position}, and is at ${position}.`);
  const by = point.at !== undefined ? " by time" : point.mark ? " by mark" : "";
  scene.count(`restore${by}`, `${who} at ${position}`);
}

async function readTarget(
  { history, secrecy }: Scene,
  who: string,
  target: Driver,
  least: number,
  whole: boolean,
): Promise<number> {
  const store = await openStore(target, { ...(target.remote && secrecy), readOnly: true });
  const { value, position } = await contentsOf(store);
  const prefixes = whole ? [""] : [SETS.main, SETS.receipts];
  const reads = prefixes.map((prefix) => readOfAll(prefix, value));
  history.sawAt(who, "restore", { position, least }, reads);
  await store.close();
  return position;
}

/** Restores while all else goes on. After a failure or a kill it runs again on the same target. */
export function restorer(scene: Scene, name: string, runs: number): Actor {
  const { random } = scene;
  let unfinished: Driver | undefined;
  return {
    name,
    rests: 2,
    left: runs,
    isWanted: () => scene.history.archived >= 0,
    async run() {
      this.left--;
      const again = unfinished !== undefined;
      const target =
        unfinished ?? scene.place(random.chance(0.2) ? "bucket" : "disk", scene.label("target"));
      unfinished = target;
      const exists = scene.history.archived >= 0;
      let wish = LATEST;
      try {
        const repository = await scene.openRepository();
        if (random.chance(0.6)) wish = listedPoint(scene, await list(repository));
        await restoreAndRead(scene, repository, wish, target);
        unfinished = undefined;
      } catch (error) {
        if (again) unfinished = undefined;
        if (again && isStillOpenError(error, "NOT_EMPTY")) {
          // Then the run before has finished, though nobody heard of it.
          await readTarget(scene, scene.label("an earlier restore"), target, 0, false);
          return;
        }
        const codes: ErrorCode[] = exists ? [] : ["REPOSITORY_NOT_FOUND", "OUT_OF_RANGE"];
        // A prune may have taken what was listed.
        if (wish !== LATEST && scene.isTidied) codes.push("OUT_OF_RANGE");
        scene.excuse(error, ...codes);
      }
    },
  };
}
