import { compact, fold, prune } from "@stillopen/backup";
import type { Scene } from "../scene.js";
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
        keepLast: random.pick([1, 1, 2]),
        // So short that it takes running backups for dead ones.
        abandonedAfter: random.chance(0.3) ? 1 : undefined,
      };
      scene.label(job === "prune" ? `prune ${JSON.stringify(policy)}` : job);
      if (job !== "fold") scene.mayDelete.add(kernel.current);
      try {
        const repository = await scene.openRepository();
        if (job === "compaction") await compact(repository);
        else if (job === "fold") await fold(repository);
        else if ((await prune(repository, policy)).removed.length === 0) return;
        scene.count(job);
      } catch (error) {
        scene.excuse(error, "REPOSITORY_NOT_FOUND", "OUT_OF_RANGE");
      }
    },
  };
}
