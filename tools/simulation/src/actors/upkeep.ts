import { compact, fold, type PruneResult, prune } from "@stillopen/backup";
import type { Scene } from "../scene.js";
import { Violation } from "../violation.js";
import type { Actor } from "./actor.js";

/** Prunes, compacts and folds, from a host of its own. */
export function upkeeper(scene: Scene, name: string, runs: number): Actor {
  const { random, kernel } = scene;
  return {
    name,
    rests: 2,
    left: runs,
    isWanted: () => scene.history.archived >= 0,
    async run() {
      this.left--;
      const job = random.pick(["prune", "prune", "prune", "compaction", "fold"]);
      const policy = {
        keepLast: random.pick([1, 1, 2, 3]),
        // So short that it takes running backups for dead ones.
        abandonedAfter: random.chance(0.3) ? 1 : undefined,
      };
      scene.label(job === "prune" ? `prune ${JSON.stringify(policy)}` : job);
      if (job !== "fold") scene.mayDelete.add(kernel.current);
      const exists = scene.history.archived >= 0;
      try {
        const repository = await scene.openRepository();
        if (job === "compaction") await compact(repository);
        else if (job === "fold") await fold(repository);
        else if (!removedAny(await prune(repository, policy), policy.keepLast)) return;
        scene.count(job);
      } catch (error) {
        if (!exists) scene.excuse(error, "REPOSITORY_NOT_FOUND", "OUT_OF_RANGE");
        // A listing beside a prune can miss both the new backup and the old one.
        else if (scene.isTidied) scene.excuse(error, "OUT_OF_RANGE");
        else scene.excuse(error);
      }
    },
  };
}

/** Throws if it kept too few. */
function removedAny({ kept, removed }: PruneResult, keepLast: number): boolean {
  // A folded backup ends where the one that it replaces does.
  const ends = new Set([...kept, ...removed].map(({ position }) => position));
  if (kept.length < Math.min(keepLast, ends.size))
    throw new Violation("retention", `A prune kept ${kept.length} backups, not ${keepLast}.`);
  return removed.length > 0;
}
