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
  let removeTimelines = remove && [remove.id];
  let complete = story.skewMs === 0;
  const role = { tidies: true, killedWithin: scene.random.chance(0.2) ? 20 : undefined };
  const call = async (): Promise<void> => {
    // Nothing else runs, and what follows a backup that may be running has to stay.
    const options = {
      ...rules,
      abandonedAfter: MINUTE_MS,
      removeTimelines,
    };
    scene.label(`prune ${JSON.stringify(options)}`);
    await prune(await story.openRepository(), options).catch((error) => {
      if (!isStillOpenError(error, "OUT_OF_RANGE") || !mayMatchNothing(story, rules)) throw error;
      complete = false;
    });
  };
  await story.persist("prune", role, call, async () => {
    // A prune that was cut short leaves no damage, but may have removed the timeline already.
    if (!(await takeStock(story)).timelines.some((each) => each === remove))
      removeTimelines = undefined;
  });

  const beforeLastAttempt = story.holdings;
  const stepsBack = story.spells.flatMap(({ from, skewMs }) =>
    skewMs < 0 ? [{ from, to: from + skewMs }] : [],
  );
  const pruning = {
    rules,
    began,
    ended: story.now,
    stepsBack,
    before,
    after: await takeStock(story),
  };
  const histories = before.tips.filter((tip) => tip !== remove).map(({ history }) => history);
  for (const history of histories) checkKept(history, pruning);
  if (complete) checkRemoved(histories, { ...pruning, before: beforeLastAttempt });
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

/** Prune refuses an age that, by its own clock, every point is past. */
function mayMatchNothing(
  { current, now, skewMs }: Story,
  { keepWithin, ...others }: Rules,
): boolean {
  if (keepWithin === undefined || Object.keys(others).length > 0) return false;
  return current.every(({ commits, head }) => {
    const newest = commits.findLast(({ position }) => position <= head);
    return (newest?.time ?? 0) < now + skewMs - keepWithin;
  });
}
