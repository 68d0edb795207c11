import { prune } from "@stillopen/backup";
import { isStillOpenError } from "@stillopen/core";
import {
  CALENDAR_RULES,
  checkKept,
  checkRemoved,
  DAY_MS,
  HOUR_MS,
  MINUTE_MS,
  type Rules,
} from "../model/retention.js";
import type { Timeline } from "../model/timeline.js";
import type { Random } from "../random.js";
import { checkNothingLost, takeStock } from "./listing.js";
import { restoreSomePoint } from "./restoring.js";
import type { Site, Story } from "./story.js";

export const someAge = (random: Random): number =>
  Math.round(random.spread(3 * HOUR_MS, 30 * DAY_MS));

function someRules(random: Random): Rules {
  const rules: Rules = {};
  for (let left = random.pick([1, 1, 2, 3]); left > 0; left--) {
    const rule = random.pick(["keepWithin", "keepLast", random.pick(CALENDAR_RULES)]);
    rules[rule] = rule === "keepWithin" ? someAge(random) : random.integer(1, 3);
  }
  return rules;
}

export interface PruneSettings {
  readonly rules?: Rules;
  /** A displaced timeline to name for removal. */
  readonly remove?: Timeline;
}

/** Prunes, and checks what has stayed and what has gone. */
export async function pruneAndCheck(
  story: Story,
  live: Site,
  settings: PruneSettings = {},
): Promise<void> {
  const { scene } = story;
  const { rules = someRules(scene.random), remove } = settings;
  await checkNothingLost(story);
  const [before, began] = [story.holdings, story.now];
  const options = {
    ...rules,
    // Nothing else runs, and what follows a backup that may be running has to stay.
    abandonedAfter: MINUTE_MS,
    ...(remove && { removeTimelines: [remove.id] }),
  };
  let complete = story.skewMs === 0;
  const role = { tidies: true, killedWithin: scene.random.chance(0.2) ? 20 : undefined };
  const call = async (): Promise<void> => {
    scene.label(`prune ${JSON.stringify(options)}`);
    await prune(await story.openRepository(), options).catch((error) => {
      const byAgeAlone = Object.keys(rules).join() === "keepWithin";
      if (!byAgeAlone || !isStillOpenError(error, "OUT_OF_RANGE")) throw error;
      complete = false;
    });
  };
  await story.persist("prune", role, call);

  const pruning = { rules, began, ended: story.now, before, after: await takeStock(story) };
  const histories = before.tips.filter((tip) => tip !== remove).map(({ history }) => history);
  for (const history of histories) checkKept(history, pruning);
  if (complete) checkRemoved(histories, pruning);
  if (live.keepsLogFrom !== undefined) live.keepsLogFrom = live.timeline.head;
  if (pruning.after.backups.length === before.backups.length) return;
  const [only, ...others] = Object.keys(rules);
  if (others.length === 0)
    scene.count(
      only === "keepWithin"
        ? "prune by age"
        : only === "keepLast"
          ? "prune by count"
          : "prune by calendar",
    );
  if (histories.length > 1) scene.count("prune of several histories");
  await restoreSomePoint(story);
}
