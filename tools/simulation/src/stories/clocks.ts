import { DAY_MS, HOUR_MS, MINUTE_MS } from "../model/retention.js";
import type { Random } from "../random.js";
import { work } from "./app.js";
import { checkNothingLost } from "./listing.js";
import { Protector } from "./protecting.js";
import { pruneAndCheck, someAge } from "./pruning.js";
import { restoreSomeTime } from "./restoring.js";
import { routine } from "./routine.js";
import type { Site, Story } from "./story.js";

const someSkew = (random: Random): number =>
  random.pick([1, 1, -1]) *
  Math.round(random.spread(random.pick([MINUTE_MS, DAY_MS]), 400 * DAY_MS));

/** Runs something with every clock wrong. */
async function underWrongClock(
  story: Story,
  skewMs: number,
  during: () => Promise<unknown>,
): Promise<void> {
  const from = story.now;
  story.skewMs = skewMs;
  await during();
  story.skewMs = 0;
  story.spells.push({ from, to: story.now, skewMs });
  story.scene.count(skewMs > 0 ? "source's clock ahead" : "source's clock behind");
}

/** The source's clock is wrong for some commits and backups, and perhaps for a prune. */
export async function misdateBackups(story: Story, site: Site): Promise<void> {
  const { random } = story.scene;
  const began = story.now;
  await work(story, site);
  await underWrongClock(story, someSkew(random), async () => {
    await routine(story, site);
    if (random.chance(0.5))
      await pruneAndCheck(story, site, { rules: { keepWithin: someAge(random) } });
  });
  if (random.chance(0.3)) await pruneAndCheck(story, site);
  await routine(story, site);
  await askForTimes(story, began);
}

/** Every clock leaps ahead and stays wrong for hours or days, in which backups and a prune go on as usual. */
export async function stayAhead(story: Story, site: Site): Promise<void> {
  const { random, kernel } = story.scene;
  const lastsMs = random.spread(3 * HOUR_MS, 3 * DAY_MS);
  await underWrongClock(story, Math.round(random.spread(4 * DAY_MS, 400 * DAY_MS)), async () => {
    await routine(story, site);
    await kernel.sleep(lastsMs);
    await routine(story, site);
    await pruneAndCheck(story, site, {
      rules: { keepWithin: Math.round(lastsMs) + someAge(random) },
    });
  });
  story.scene.count("clock ahead for long");
  await routine(story, site);
}

/** The clock goes wrong and comes right under a running `protect`, whose schedule has to go on. */
export async function misleadProtect(story: Story, site: Site): Promise<void> {
  const { random, kernel } = story.scene;
  const began = story.now;
  const protector = new Protector(story, site, { incrementalEvery: MINUTE_MS });
  await protector.catchUp(await work(story, site));
  await underWrongClock(story, someSkew(random), async () => {
    await work(story, site);
    await kernel.sleep(random.spread(1000, 2 * MINUTE_MS));
  });
  const position = await work(story, site, 3);
  await protector.catchUp(position);
  await protector.until("take its next backup", () =>
    protector.events.some((event) => event.type === "backup" && event.position >= position),
  );
  await protector.stop();
  await askForTimes(story, began);
}

/** Only the host that prunes has a wrong clock. */
export async function misleadPrune(story: Story, site: Site): Promise<void> {
  const { scene } = story;
  const { random } = scene;
  story.skewMs = someSkew(random);
  await pruneAndCheck(
    story,
    site,
    random.chance(0.7) ? { rules: { keepWithin: someAge(random) } } : {},
  );
  scene.count(story.skewMs > 0 ? "pruner's clock ahead" : "pruner's clock behind");
  story.skewMs = 0;
}

async function askForTimes(story: Story, since: number): Promise<void> {
  await checkNothingLost(story);
  for (const from of [since, since, 0]) await restoreSomeTime(story, from);
}
