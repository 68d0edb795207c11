import { type BackupOptions, type BackupResult, backup } from "@stillopen/backup";
import { Violation } from "../violation.js";
import type { Site, Story } from "./story.js";

export type Settings = Pick<
  BackupOptions,
  "mode" | "incremental" | "attach" | "takeOver" | "onProgress" | "maxBacklog"
>;

/** Call it within a process. */
export async function callBackup(
  story: Story,
  site: Site,
  settings: Settings,
): Promise<BackupResult> {
  story.scene.label(`backup ${JSON.stringify(settings)}`);
  return backup(site.data, await story.openRepository(), { ...site.options, ...settings });
}

/** Takes a backup, again and again if faults strike. */
export async function backUp(
  story: Story,
  site: Site,
  given: Settings = {},
): Promise<BackupResult> {
  const { random } = story.scene;
  const settings = {
    mode: random.pick(["fuzzy", "fuzzy", "snapshot"]),
    incremental: random.chance(0.5),
    ...given,
  };
  const result = await story.persist("backup", {}, () => callBackup(story, site, settings));
  const least = site.timeline.commits.at(-1)?.position ?? 0;
  if (result.position < least)
    throw new Violation(
      "restore",
      `Backup ${result.id} ends at ${result.position}, before ${least}.`,
    );
  noteBackup(story, site, result);
  noteArchived(story, site, result.position, result.attached);
  return result;
}

export function noteBackup({ scene, reported }: Story, site: Site, result: BackupResult): void {
  const { id, timeline, parent, keptBytes, position } = result;
  if (timeline !== site.timeline.id)
    throw new Violation("timelines", `Backup ${id} of ${site.timeline.id} went to ${timeline}.`);
  reported.add(id);
  scene.count(parent ? "incremental backup" : `${result.mode} backup`, `${id} at ${position}`);
  if (keptBytes > 0) scene.count("resumed backup");
}

/** The repository was said to have this position. `keepsLog` if no gap may follow it. */
export function noteArchived(story: Story, site: Site, position: number, keepsLog: boolean): void {
  story.owed.push({
    timeline: site.timeline,
    first: site.keepsLogFrom ?? position,
    last: position,
  });
  site.keepsLogFrom = keepsLog ? position : undefined;
}

/** Kills a full backup in or just after its copy, and returns whether that has left several parts to keep. */
export async function interruptBackup(story: Story, site: Site): Promise<boolean> {
  const { kernel, nemesis, random, splitCopies } = story.scene;
  const before = splitCopies.size;
  const midway = random.chance(0.3);
  const onProgress: Settings["onProgress"] = async ({ step, done = 0, total = 0 }) => {
    if (step !== "check" && !(midway && step === "copy" && done > 0.6 * total)) return;
    // Time for the parts to arrive, and to be noted.
    await kernel.sleep(5000);
    nemesis.kill(kernel.current);
    await kernel.sleep(0);
  };
  const ending = await story.run("backup", {}, () => callBackup(story, site, { onProgress }));
  if (ending) throw "error" in ending ? ending.error : new Error("The backup was never killed.");
  await story.settle();
  return splitCopies.size > before;
}
