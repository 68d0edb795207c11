import { backup, list, verify } from "@stillopen/backup";
import { isStillOpenError, openStore, type Store } from "@stillopen/store";
import { type Records, readOfAll } from "../model/records.js";
import type { Scene } from "../scene.js";
import { Violation } from "../violation.js";
import { noteBackup } from "./backups.js";
import { Client } from "./client.js";
import { contentsOf } from "./contents.js";
import { listedPoint, restoreAndRead } from "./restores.js";

/** Once faults have stopped and everyone else has gone, nothing may fail. Returns the last records. */
export async function audit(scene: Scene): Promise<Records> {
  const { history, random } = scene;
  const repository = await scene.openRepository();
  if (history.archived >= 0) {
    const listing = await list(repository);
    const reach = listing.timelines.flatMap(({ ranges }) => ranges).at(-1)?.to.position ?? -1;
    history.sawAt("The last listing", "restore", { position: reach, least: history.archived }, []);
    if (listing.problems.length > 0) throw new Violation("restore", listing.problems.join(" "));
    await verify(repository);
    await restoreAndRead(scene, repository, listedPoint(scene, listing));
    if (scene.keepsWholeLog && random.chance(0.3)) {
      const survivingLogs = scene.storeOptions.logs ?? scene.data;
      await restoreAndRead(scene, repository, { survivingLogs });
    }
  }

  const store = await openWhenFree(scene);
  await new Client(scene, store).transact(true);
  if (history.archived < 0 || random.chance(0.3)) {
    noteBackup(scene, await backup(store, repository, { incremental: true }));
    await restoreAndRead(scene, repository, {});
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
