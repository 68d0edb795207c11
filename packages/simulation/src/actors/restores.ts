import { type Listing, list, type Outcome, type Repository, restore } from "@stillopen/backup";
import type { Driver } from "@stillopen/core";
import { isStillOpenError, openStore } from "@stillopen/store";
import { readOfAll } from "../model/records.js";
import type { Scene } from "../scene.js";
import { Violation } from "../violation.js";
import type { Actor } from "./actor.js";
import { contentsOf, SETS } from "./contents.js";

interface Wish {
  readonly position?: number | undefined;
  readonly backup?: string | undefined;
  readonly survivingLogs?: Driver | undefined;
}

/** Restores, and tells the history what the new store holds. */
export async function restoreAndRead(
  scene: Scene,
  repository: Repository,
  wish: Wish,
  target = scene.place("disk", "target"),
): Promise<void> {
  const { history, secrecy } = scene;
  const who = scene.label(`restore to ${wish.position ?? "the latest"}`);
  const least = wish.position ?? (wish.survivingLogs ? history.highest : history.archived);
  let whole = true;
  const { position } = await restore(repository, target, { ...secrecy, ...wish }).catch((error) => {
    // An unlogged load is in no log. A backup, though, has every load up to its end.
    if (!isStillOpenError(error, "RECOVERY_PENDING") || wish.backup) throw error;
    whole = false;
    return error.details.result as Outcome;
  });
  const store = await openStore(target, { ...secrecy, readOnly: true });
  const contents = await contentsOf(store);
  if (contents.position !== position || position !== (wish.position ?? position))
    throw new Violation("restore", `${who} says ${position}, and is at ${contents.position}.`);
  const prefixes = whole ? [""] : [SETS.main, SETS.receipts];
  const reads = prefixes.map((prefix) => readOfAll(prefix, contents.value));
  history.sawAt(who, "restore", { position, least }, reads);
  scene.count("restore", `${who} at ${position}`);
  await store.close();
}

/** A backup's end, or a point in a range: often one of its two ends. */
export function listedPoint({ random }: Scene, { timelines, backups }: Listing): Wish {
  const ranges = timelines.flatMap((timeline) => timeline.ranges);
  if (ranges.length === 0) return {};
  if (random.chance(0.4)) {
    const { id, position } = random.pick(backups);
    return { backup: id, position };
  }
  const { from, to } = random.pick(ranges);
  const [first, last] = [from.position, to.position];
  return { position: random.pick([first, last, random.integer(first, last)]) };
}

/** Restores while all else goes on. After a failure or a kill it runs again on the same target. */
export function restorer(scene: Scene, name: string, runs: number): Actor {
  const { random } = scene;
  let target: Driver | undefined;
  return {
    name,
    rests: 2,
    left: runs,
    isWanted: () => scene.history.archived >= 0,
    async run() {
      this.left--;
      const again = target !== undefined;
      target ??= scene.place(random.chance(0.2) ? "bucket" : "disk", scene.label("target"));
      const exists = scene.history.archived >= 0;
      let wish: Wish = {};
      try {
        const repository = await scene.openRepository();
        if (random.chance(0.6)) wish = listedPoint(scene, await list(repository));
        await restoreAndRead(scene, repository, wish, target);
        target = undefined;
      } catch (error) {
        // The run before may have finished, and a prune may have taken what was listed.
        scene.excuse(
          error,
          ...(again ? (["NOT_EMPTY"] as const) : []),
          ...(exists ? [] : (["REPOSITORY_NOT_FOUND"] as const)),
          ...(exists && wish.position === undefined ? [] : (["OUT_OF_RANGE"] as const)),
        );
        if (again) target = undefined;
      }
    },
  };
}
