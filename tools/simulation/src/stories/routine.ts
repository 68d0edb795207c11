import { compact } from "@stillopen/backup";
import { DAY_MS, MINUTE_MS } from "../model/retention.js";
import type { Random } from "../random.js";
import { work } from "./app.js";
import { backUp, interruptBackup } from "./backing-up.js";
import { Protector } from "./protecting.js";
import type { Site, Story } from "./story.js";

/** An ordinary day: the app commits, and a backup or `protect` takes that to the repository. */
export async function routine(story: Story, site: Site): Promise<void> {
  const { random } = story.scene;
  if (random.chance(0.3)) {
    const protector = new Protector(story, site);
    await protector.catchUp(await work(story, site));
    await protector.stop();
  } else {
    await work(story, site);
    const resumes = random.chance(0.1);
    if (resumes) await interruptBackup(story, site);
    await backUp(story, site, resumes ? { mode: "fuzzy", incremental: false } : {});
  }
  if (random.chance(0.1))
    await story.persist("compact", { tidies: true }, async () =>
      compact(await story.openRepository()),
    );
}

/** The time between two events: mostly about a day. */
export function someWait(random: Random): number {
  return random.chance(0.3)
    ? random.spread(5 * MINUTE_MS, DAY_MS)
    : random.spread(DAY_MS / 2, 9 * DAY_MS);
}
