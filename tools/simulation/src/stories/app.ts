import { isStillOpenError, openStore } from "@stillopen/store";
import { contentsOf, dataSetOf, nameOf, SETS } from "../actors/contents.js";
import { changed, mismatch, type Records, readOfAll } from "../model/records.js";
import { Timeline } from "../model/timeline.js";
import { HIDDEN_SKEW_MS } from "../model/times.js";
import { SECRET, type StorePlaces } from "../scene.js";
import { Violation } from "../violation.js";
import type { Site, Story } from "./story.js";

const KEYS = 12;

/** Makes a new, empty store. */
export async function newSite(story: Story, places: StorePlaces): Promise<Site> {
  const id = await story.calmly("app", async () => {
    const store = await openStore(places.data, places.options);
    await store.close();
    return store.timeline;
  });
  const timeline = new Timeline(id, { position: 0, records: new Map() });
  story.timelines.set(id, timeline);
  return { data: places.data, options: places.options, timeline };
}

/** Commits some changes. No fault strikes the app, so the model knows of each. Returns the last position. */
export function work(
  story: Story,
  site: Site,
  commits = story.scene.random.integer(1, 4),
): Promise<number> {
  const { scene } = story;
  const { random, kernel } = scene;
  const { timeline } = site;
  const program = async (): Promise<number> => {
    const store = await openStore(site.data, site.options);
    const set = await dataSetOf(store, SETS.main);
    let position = 0;
    for (let left = commits; left > 0; left--) {
      await kernel.sleep(random.spread(5, 5000));
      const key = `${SECRET}-${random.integer(1, KEYS)}`;
      const value = random.chance(0.9)
        ? scene.unique().padEnd(random.integer(10, 150), ".")
        : undefined;
      const [asked, { skewMs }] = [story.now, story];
      const result = await (value ? set.put(key, value) : set.delete(key));
      const { time } = result;
      position = result.position;
      const trueTime = time - skewMs;
      if (trueTime < asked - 1 || trueTime > story.now + HIDDEN_SKEW_MS)
        throw new Violation(
          "time",
          `The commit at ${position} is dated ${trueTime - asked} ms from its clock.`,
        );
      const records = changed(timeline.recordsAt(Infinity), {
        writes: new Map([[nameOf(set, key), value]]),
      });
      timeline.commits.push({ position, time, trueTime, records });
      scene.count("commit", `at ${position}`);
    }
    await store.close();
    return position;
  };
  return story.calmly("app", () => whenFree(program));
}

/** A paused backup can have the turn for longer than a commit waits. Nothing was committed then. */
async function whenFree<T>(program: () => Promise<T>): Promise<T> {
  return program().catch((error) => {
    if (!isStillOpenError(error, "LOCKED")) throw error;
    return whenFree(program);
  });
}

/** Call it within a process. */
export async function recordsAt({ data, options }: StorePlaces): Promise<Records> {
  const store = await openStore(data, { ...options, readOnly: true });
  const { value } = await contentsOf(store);
  await store.close();
  return value;
}

export function difference(expected: Records, found: Records): string | undefined {
  return mismatch(expected, [readOfAll("", found)]);
}
