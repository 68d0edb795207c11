import type { BackupResult } from "@stillopen/backup";
import { count } from "../output/timeline.js";
import type { Stage } from "../stage.js";

export async function backUpChanges(stage: Stage, full: BackupResult): Promise<BackupResult> {
  const increment = await stage.backUp({ incremental: true });
  const { parent, fullBecause, copyBytes, position } = increment;
  if (parent !== full.id) throw new Error(`The backup is not an increment: ${fullBecause}.`);
  const size = `${count(Math.ceil(copyBytes / 1024))} KiB`;
  const share = `${((100 * copyBytes) / full.copyBytes).toFixed(1)}% of the full copy`;
  stage.timeline.event("increment", `${size}, ${share}, up to ${position}`, "green");
  return increment;
}
