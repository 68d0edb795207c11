import { verify } from "@stillopen/backup";
import type { Scene } from "../scene.js";
import type { Fault } from "../world/nemesis.js";
import { newSite, work } from "./app.js";
import { backUp } from "./backing-up.js";
import { misdateBackups, misleadProtect, misleadPrune, stayAhead } from "./clocks.js";
import { detachAndGoOn, outgrowBacklog } from "./gaps.js";
import { checkNothingLost } from "./listing.js";
import { loseOnlyBackup, stopInOutage } from "./mending.js";
import { pruneAndCheck } from "./pruning.js";
import { replaceCopy, replaceSource } from "./replacing.js";
import { latest, restoreCopy, restoreSomePoint, restoreSomeTime } from "./restoring.js";
import { routine, someWait } from "./routine.js";
import { type Site, Story } from "./story.js";
import { plantStrays } from "./strays.js";
import { copyIsBackedUp, descendantTakesOver, strangerTakesOver } from "./take-overs.js";

/** Those that strike one process and leave the app alone. Outages and wrong clocks are episodes. */
export const STORY_FAULTS: readonly Fault[] = [
  "kill",
  "pause",
  "disk error",
  "refused request",
  "lost reply",
  "late write",
];

/** It starts and ends with `live` as the one current source. If the app has moved, it says where to. */
type Episode = (story: Story, live: Site) => Promise<Site> | Promise<void>;

const EPISODES: readonly Episode[] = [
  outgrowBacklog,
  detachAndGoOn,
  stopInOutage,
  replaceSource,
  replaceCopy,
  strangerTakesOver,
  descendantTakesOver,
  misdateBackups,
  misleadProtect,
  misleadPrune,
  stayAhead,
  copyIsBackedUp,
  plantStrays,
];

export function startStory(scene: Scene): void {
  const process = scene.kernel.spawn("story", 0, async () => {
    await tell(new Story(scene));
    scene.kernel.stop();
  });
  process.sheltered = true;
}

/** Some weeks of ordinary days, with a few episodes and prunes among them. */
async function tell(story: Story): Promise<void> {
  const { scene } = story;
  const { random, kernel } = scene;
  let live = await newSite(story, { data: scene.data, options: scene.storeOptions });
  await work(story, live, 8);
  await backUp(story, live);
  story.current = [live.timeline];
  if (random.chance(0.15)) await loseOnlyBackup(story, live);

  for (let left = 3; left > 0; left--) {
    for (let days = random.integer(1, 3); days > 0; days--) {
      await kernel.sleep(someWait(random));
      await routine(story, live);
    }
    await checkNothingLost(story);
    const episode = random.pick(EPISODES);
    scene.label(episode.name);
    live = (await episode(story, live)) ?? live;
    await checkNothingLost(story);
    if (random.chance(0.5)) await kernel.sleep(someWait(random));
    if (random.chance(0.5)) await pruneAndCheck(story, live);
    await (random.chance(0.5) ? restoreSomePoint(story) : restoreSomeTime(story));
  }

  await routine(story, live);
  await checkNothingLost(story);
  await restoreCopy(story, latest(story));
  await story.calmly("verify", async () => verify(await story.openRepository()), { looks: true });
}
