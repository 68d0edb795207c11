import { type BackupResult, backup, openRepository } from "@stillopen/backup";
import { count } from "../output/timeline.js";
import { driverOf } from "../setup/location.js";
import type { Stage } from "../stage.js";

export async function backUpChanges(stage: Stage, full: BackupResult): Promise<BackupResult> {
  const { places, passphrase, timeline, witness } = stage;
  await using repository = await openRepository(await driverOf(places.repository), { passphrase });
  const increment = await backup(await driverOf(places.data), repository, {
    logs: await driverOf(places.logs),
    passphrase,
    incremental: true,
  });
  const { recoveryTime, parent, fullBecause, copyBytes, position } = increment;
  // The request is a commit too.
  witness.committed(recoveryTime);
  if (parent !== full.id) throw new Error(`The backup is not an increment: ${fullBecause}.`);
  const size = `${count(Math.ceil(copyBytes / 1024))} KiB`;
  const share = `${((100 * copyBytes) / full.copyBytes).toFixed(1)}% of the full copy`;
  timeline.event("increment", `${size}, ${share}, up to ${position}`, "green");
  return increment;
}
