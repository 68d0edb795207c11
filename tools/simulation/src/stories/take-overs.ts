import { prune } from "@stillopen/backup";
import { newSite, work } from "./app.js";
import { backUp, callBackup } from "./backing-up.js";
import { checkNothingLost } from "./listing.js";
import { Protector } from "./protecting.js";
import { pruneAndCheck } from "./pruning.js";
import { somePoint } from "./replacing.js";
import { restoreCopy, restoreTo } from "./restoring.js";
import { someWait } from "./routine.js";
import type { Site, Story } from "./story.js";

/** Somebody who may only add objects makes junk the current timeline, and the usual prune runs. */
export async function strangerTakesOver(story: Story, live: Site): Promise<void> {
  const { scene } = story;
  const { random, kernel } = scene;
  const stranger = await newSite(story, scene.placeStore(scene.label("stranger")));
  await work(story, stranger);
  await takeOver(story, stranger, true);
  for (let left = random.integer(0, 3); left > 0; left--) {
    await kernel.sleep(someWait(random));
    await work(story, stranger, 1);
    await backUp(story, stranger, { incremental: false });
  }
  await pruneAndCheck(story, live);
  scene.count("take-over by a stranger");

  if (random.chance(0.5)) await contest(story, live);
  await takeOver(story, live, false);
  if (random.chance(0.6)) {
    await pruneAndCheck(story, live, { remove: stranger.timeline });
    scene.count("timeline removed");
  }
}

/** The app moves to a restored store, while the old one may still be running. Returns the new site. */
export async function descendantTakesOver(story: Story, old: Site): Promise<Site> {
  const { scene } = story;
  const { random } = scene;
  const heir = await restoreCopy(story, somePoint(story), scene.placeStore(scene.label("heir")));
  await work(story, heir);
  if (random.chance(0.4)) {
    await work(story, old);
    await backUp(story, old);
    await takeOver(story, heir, true);
  } else {
    await backUp(story, heir);
    story.current = [heir.timeline];
  }
  scene.count("take-over by a descendant");
  if (random.chance(0.3)) {
    await checkNothingLost(story);
    await contest(story, old);
    await takeOver(story, heir, false);
  }
  return heir;
}

/** A restored copy is backed up while its original is idle. The original's protect has to speak up for it. */
export async function copyIsBackedUp(story: Story, live: Site): Promise<void> {
  const { scene } = story;
  await work(story, live);
  await backUp(story, live);
  await checkNothingLost(story);
  const copy = await restoreCopy(story, somePoint(story), scene.placeStore(scene.label("staging")));
  await work(story, copy);
  await backUp(story, copy);
  const idle = new Protector(
    story,
    live,
    { incrementalEvery: false, fullEvery: false },
    "AMBIGUOUS_TIMELINE",
  );
  await idle.until("make its source current again", () =>
    idle.events.some(({ type }) => type === "backup"),
  );
  await idle.stop();
  story.current = [copy.timeline, live.timeline];
  await checkInDoubt(story);
  scene.count("copy beside an idle original");
  await takeOver(story, live, false);
}

async function takeOver(story: Story, site: Site, isForeign: boolean): Promise<void> {
  if (isForeign)
    await story.refused("backup", "FOREIGN_HISTORY", () => callBackup(story, site, {}));
  await backUp(story, site, { takeOver: true });
  story.current = [site.timeline];
  await checkNothingLost(story);
}

/** A displaced store backs up again. Until somebody says which counts, nothing may choose for them. */
async function contest(story: Story, displaced: Site): Promise<void> {
  await work(story, displaced);
  await backUp(story, displaced);
  story.current.push(displaced.timeline);
  await checkInDoubt(story);
}

async function checkInDoubt(story: Story): Promise<void> {
  const { scene } = story;
  const places = scene.placeStore("unused");
  await story.refused("restore", "AMBIGUOUS_TIMELINE", () => restoreTo(story, places, {}), {
    looks: true,
  });
  const call = async () => prune(await story.openRepository(), { keepLast: 1 });
  await story.refused("prune", "AMBIGUOUS_TIMELINE", call, { tidies: true });
  await checkNothingLost(story);
  scene.count("two current timelines");
}
