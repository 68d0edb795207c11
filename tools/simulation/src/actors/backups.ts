import { type BackupResult, backup, type GuardEvent, protect } from "@stillopen/backup";
import type { ErrorCode } from "@stillopen/core";
import type { Store } from "@stillopen/store";
import type { Scene } from "../scene.js";
import { Violation } from "../violation.js";
import type { Actor } from "./actor.js";

const MODES = ["fuzzy", "fuzzy", "fuzzy", "snapshot", "snapshot", "sharp"] as const;

/** One backup, in any mode, of a handle or of the store's location. */
export async function backUp(scene: Scene, store?: Store): Promise<void> {
  const { random, history, kernel } = scene;
  // A sharp backup succeeds only while no updater runs, which is seldom.
  const closed = ![...kernel.living].some(({ name }) => name.startsWith("updater"));
  const options = {
    mode: closed && random.chance(0.3) ? "sharp" : random.pick(MODES),
    incremental: random.chance(0.4),
    // Slow enough for write-backs to come between its reads.
    rateLimit: random.chance(0.5) ? Math.max(200_000 / scene.tempoMs, 1) : undefined,
  };
  const [who, least] = [scene.label(`backup ${JSON.stringify(options)}`), history.highest];
  const attached = history.attachedAt < Infinity;
  const codes = ifNoStore(scene);
  if (options.mode === "sharp") codes.push("STORE_OPEN");
  const result = await backup(store ?? scene.data, await scene.openRepository(), {
    ...scene.storeOptions,
    ...scene.backlog,
    ...options,
  }).catch((error) => scene.excuse(error, ...codes));
  if (!result) return;
  history.sawAt(who, "restore", { position: result.position, least }, []);
  if (attached) history.settledAt = Math.min(history.settledAt, result.position);
  noteBackup(scene, result);
}

/** Call it before the work begins. */
function ifNoStore({ history }: Scene): ErrorCode[] {
  return history.highest === 0 ? ["STORE_NOT_FOUND"] : [];
}

export function noteBackup(scene: Scene, result: BackupResult): void {
  const { id, position, mode, parent, warnings } = result;
  for (const warning of warnings) {
    // A first backup that failed may be listed all the same, but has promised to keep no log.
    const gapAfter = Number(/log after position (\d+)/.exec(warning)?.[1]);
    if (!scene.mayLoseLog && !(gapAfter < scene.history.attachedAt))
      throw new Violation("restore", `Backup ${id} warns: ${warning}`);
  }
  scene.history.attachedAt = Math.min(scene.history.attachedAt, position);
  scene.history.times.note(`backup ${id}`, result);
  scene.history.reachedRepository(position);
  scene.count(`${parent ? "incremental" : mode} backup`, `${id} at ${position}`);
  if (!parent && scene.splitCopies.has(id)) scene.count("full copy in several parts");
  if (scene.backlog.maxBacklog && warnings.length > 0) scene.count("gap beside other work");
  if (result.keptBytes > 0) scene.count("resumed backup");
}

export function backupJob(scene: Scene, name: string, runs: number): Actor {
  return {
    name,
    rests: 1.5,
    left: runs,
    isWanted: () => scene.history.highest > 0,
    run() {
      this.left--;
      return backUp(scene);
    },
  };
}

/** Ships the log, and in some seeds does the scheduled upkeep too. */
export function protector(scene: Scene, name: string, syncs: number): Actor {
  const { random, history, kernel, tempoMs } = scene;
  const every = (tempos: number): number => Math.ceil(Math.max(tempos * tempoMs, tempos * 20));
  const upkeep = random.chance(0.25);
  const schedule = upkeep
    ? { incrementalEvery: every(8), compactEvery: every(6), pruneEvery: every(10), keepLast: 1 }
    : { compactEvery: false as const };
  const onEvent = (event: GuardEvent): void => {
    if (event.type === "backup") noteBackup(scene, event);
    if (event.type === "problem") {
      // After a clock jump a drill can be due, and the latest point may have a load that no backup has.
      const loaded = event.task === "drill" && history.mayHaveCleared(0, Infinity);
      scene.excuse(event.error, ...(loaded ? (["RECOVERY_PENDING"] as const) : []));
    }
    if (event.type !== "shipped") return;
    history.reachedRepository(event.position);
    scene.count("shipment", `to ${event.position}`);
  };
  return {
    name,
    rests: 1,
    left: syncs,
    isWanted: () => history.highest > 0,
    async run() {
      this.left--;
      if (upkeep) scene.mayDelete.add(kernel.current);
      const options = {
        ...scene.storeOptions,
        ...scene.backlog,
        ...schedule,
        shipEvery: every(1),
        onEvent,
      };
      const codes = ifNoStore(scene);
      const guard = await protect(scene.data, await scene.openRepository(), {
        ...options,
        heartbeatEvery: false,
      }).catch((error) => scene.excuse(error, ...codes));
      if (!guard) return;
      do {
        await scene.think(2);
        const [who, least] = [scene.label("sync"), history.highest];
        const { position } = await guard.sync();
        history.sawAt(who, "restore", { position, least }, []);
        history.reachedRepository(position);
      } while (this.left-- > 0);
      const least = history.highest;
      await guard.close();
      history.reachedRepository(least);
    },
  };
}
