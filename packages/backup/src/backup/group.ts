import { writeGroup } from "../repository/groups.js";
import type { BackupRun, Published } from "./backup-run.js";

/** Publishes runs that are ready. With a `group`, either all of them come to count or none does. */
export async function publishAll(
  runs: readonly BackupRun[],
  group: string | undefined,
): Promise<Published[]> {
  if (group === undefined) return Promise.all(runs.map((run) => run.publish()));
  const manifests = runs.map(({ manifest }) => manifest);
  const together = manifests.map(({ member }) => member);
  const publishing: Promise<Published>[] = [];
  const stored = runs.map(
    (run) =>
      new Promise<void>((onStored, onFailure) => {
        const whenAllAreStored = (): Promise<unknown> => onStored() ?? recorded;
        publishing.push(run.publish({ together, whenAllAreStored }));
        publishing.at(-1)?.catch(onFailure);
      }),
  );
  const recorded = Promise.all(stored).then(() =>
    writeGroup((runs[0] as BackupRun).access.top, group, manifests),
  );
  await Promise.allSettled([recorded, ...publishing]);
  return Promise.all(publishing);
}
