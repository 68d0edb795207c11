import { isStillOpenError } from "@stillopen/core";
import type { Records } from "../model/records.js";
import { Timeline } from "../model/timeline.js";
import { Violation } from "../violation.js";
import { difference, recordsAt, work } from "./app.js";
import { noteArchived } from "./backing-up.js";
import { readListing } from "./listing.js";
import {
  checkExact,
  latest,
  noteFork,
  type Request,
  requestFor,
  restoreCopy,
  restoreTo,
} from "./restoring.js";
import type { Role, Site, Story } from "./story.js";

/** About as many writes as a replacement makes. */
const WRITES = 50;

/** The latest point, or an earlier one of the current history. */
export function somePoint(story: Story): Request {
  const { random } = story.scene;
  const newest = latest(story);
  if (random.chance(0.4)) return newest;
  return requestFor(story, random.pick(story.holdings.pointsOf([newest.timeline])));
}

/** Replaces the repository's own source, which has commits that were never shipped. */
export async function replaceSource(story: Story, site: Site): Promise<void> {
  const { scene } = story;
  const old = site.timeline;
  const request = somePoint(story);
  const tail = await work(story, site);
  const wanted = request.goal.position === undefined ? { timeline: old, position: tail } : request;
  const records = old.recordsAt(wanted.position);
  const role = roleOfReplace(story);
  const call = () => restoreTo(story, site, { ...request.goal, replace: true });
  const result = await story.persist("replace", role, call, async () => {
    scene.count("replace cut short");
    await checkOldOrNew(story, site, [old.recordsAt(tail), records]);
  });
  await story.calmly("app", () => checkExact(site, wanted));

  // An attempt that got as far as the swap has left a timeline too, with the same records.
  for (const { id, parent } of (await readListing(story)).timelines) {
    if (story.timelines.has(id) || id === result.timeline || !parent) continue;
    const start = { position: parent.position, records };
    story.timelines.set(id, new Timeline(id, start, story.timelines.get(parent.timeline)));
  }
  noteArchived(story, site, tail, false);
  site.timeline = noteFork(story, result, records);
  story.current = [site.timeline];
  scene.count(wanted === request ? "replace to an earlier point" : "replace to the latest point");
}

/** Resets a staging copy, or gives `replace` a place that is empty. Production may not notice. */
export async function replaceCopy(story: Story, live: Site): Promise<void> {
  const { scene } = story;
  const places = scene.placeStore(scene.label("staging"));
  const exists = scene.random.chance(0.6);
  if (exists) {
    const copy = await restoreCopy(story, somePoint(story), places);
    if (scene.random.chance(0.6)) await work(story, copy);
  }
  if (scene.random.chance(0.5)) await work(story, live);
  const request = somePoint(story);
  const role = { ...roleOfReplace(story), looks: true };
  await story.persist("replace", role, () =>
    restoreTo(story, places, { ...request.goal, replace: true }),
  );
  await story.calmly("app", () => checkExact(places, request));
  scene.count(exists ? "replace of a copy" : "replace of nothing");
}

function roleOfReplace({ scene }: Story): Role {
  return { killedWithin: scene.random.chance(0.4) ? WRITES : undefined };
}

/** After a kill, the target is the old store or the new one, or it refuses to open. */
async function checkOldOrNew(story: Story, site: Site, allowed: readonly Records[]): Promise<void> {
  const found = await story.calmly("app", () =>
    recordsAt(site).catch((error) => {
      if (!isStillOpenError(error, "RESTORE_INCOMPLETE")) throw error;
    }),
  );
  if (found && allowed.every((records) => difference(records, found)))
    throw new Violation("restore", "A replacement that was cut short has left a mixed store.");
}
