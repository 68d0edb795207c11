import { backup, list, verify } from "@stillopen/backup";
import { isStillOpenError, openStore, type Store } from "@stillopen/store";
import { type Records, readOfAll } from "../model/records.js";
import type { Scene } from "../scene.js";
import { Violation } from "../violation.js";
import { noteBackup } from "./backups.js";
import { Client } from "./client.js";
import { contentsOf } from "./contents.js";
import { restoreAndRead } from "./restores.js";
import { LATEST, listedPoint } from "./wishes.js";

/** Once faults have stopped and everyone else has gone, nothing may fail. Returns the last records. */
export async function audit(scene: Scene): Promise<Records> {
  const { history, random } = scene;
  const repository = await scene.openRepository();
  const unbrokenFrom = scene.isTidied || scene.backlog.maxBacklog ? Infinity : history.settledAt;
  // From here on, what is listed stays.
  scene.mayDelete.clear();
  if (history.archived >= 0) {
    const listing = await list(repository);
    const last = listing.timelines.flatMap(({ ranges }) => ranges).at(-1);
    const [start, reach] = [last?.from.position ?? 0, last?.to.position ?? -1];
    history.sawAt("The last listing", "restore", { position: reach, least: history.archived }, []);
    if (start > unbrokenFrom)
      throw new Violation("restore", `The archive has a gap between ${unbrokenFrom} and ${start}.`);
    if (listing.problems.length > 0) throw new Violation("restore", listing.problems.join(" "));
    await verify(repository);
    await restoreAndRead(scene, repository, listedPoint(scene, listing));
    if (!scene.mayLoseLog && random.chance(0.3)) {
      const survivingLogs = scene.storeOptions.logs ?? scene.data;
      await restoreAndRead(scene, repository, { goal: { survivingLogs } });
    }
  }

  const store = await openWhenFree(scene);
  await new Client(scene, store).transact(true);
  if (history.archived < 0 || random.chance(0.3)) {
    noteBackup(scene, await backup(store, repository, { incremental: true }));
    // This backup has the loads that only the store had.
    const wish = random.chance(0.5) ? LATEST : listedPoint(scene, await list(repository));
    await restoreAndRead(scene, repository, wish);
  }
  const least = history.highest;
  const { value, position } = await contentsOf(store);
  history.sawAt("The last read", "durability", { position, least }, [readOfAll("", value)]);
  await store.close();
  return value;
}

/** A dead process's lease, written by a clock that was ahead, counts for a minute when its time comes. */
async function openWhenFree(scene: Scene): Promise<Store> {
  return openStore(scene.data, scene.storeOptions).catch(async (error) => {
    if (!isStillOpenError(error, "LOCKED")) throw error;
    await scene.kernel.sleep(61_000);
    return openStore(scene.data, scene.storeOptions);
  });
}
