import { backup, compact, detach, fold, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { seededRandom } from "../../../../packages/driver-kit/modules/seeded.js";
import {
  expectRestore,
  failure,
  guarding,
  listedPoints,
  loadInto,
  OUTAGE,
  skippingClock,
  world,
} from "./world.js";

export const HOUR_MS = 3_600_000;

/** A repository with a past, made step by step. `models` has each timeline's own record. */
export async function pastTimes() {
  const skip = skippingClock();
  // Policies go by days and hours in UTC, so every run starts at half past midnight.
  skip(24 * HOUR_MS - (Date.now() % (24 * HOUR_MS)) + HOUR_MS / 2);
  const made = await world();
  const { path, place, repository } = made;
  const past = { ...made, skip, models: new Map([[made.model.store.timeline, made.model]]) };
  const backUp = (options) =>
    backup(past.model.store, repository, {
      // So that its log is not empty.
      onProgress: ({ step }) => step === "control-record" && past.model.advance(1),
      ...options,
    });
  const steps = {
    full: () => backUp(),
    snapshot: () => backUp({ mode: "snapshot" }),
    increment: () => backUp({ incremental: true }),
    partial: () => backUp({ dataSets: ["notes"] }),
    fold: () => fold(repository),
    compact: () => compact(repository),
    async ship() {
      const never = {
        incrementalEvery: false,
        fullEvery: false,
        compactEvery: false,
        drillEvery: false,
      };
      const guard = await guarding(past.model.store, repository, never);
      for (let round = 0; round < 3; round++) await past.model.advance(1).then(() => guard.sync());
      await guard.close();
    },
    async load() {
      await loadInto(past.model, "loaded", { at: past.model.position });
      await past.model.advance(1);
      await backUp({ incremental: true });
    },
    async gap() {
      await detach(past.model.store, repository);
      await past.model.wearOutLog();
      await backUp();
    },
    async killed() {
      const dying = await place.open(({ method, name }) =>
        method === "create" && name.startsWith("backups/") ? OUTAGE : undefined,
      );
      await failure(backup(past.model.store, dying), "UNAVAILABLE");
    },
    async timeline() {
      const folder = path(`store-${past.models.size}`);
      const { position, timeline } = await restore(repository, local(folder));
      past.model = await past.model.branch(folder, position);
      past.models.set(timeline, past.model);
      await backUp();
    },
  };

  return Object.assign(past, {
    async take(...names) {
      const results = [];
      for (const name of names) {
        await past.model.advance(1);
        results.push(await steps[name]());
      }
      return results;
    },
    async wander(seed, count) {
      const random = seededRandom(seed);
      const names = [...Object.keys(steps), "increment", "increment", "ship"];
      await past.take("full");
      for (let step = 0; step < count; step++) {
        skip(Math.floor(random() * 20) * HOUR_MS);
        await past.take(names[Math.floor(random() * names.length)]);
      }
      return random;
    },
    /** Restores the listed points that `pick` chooses. Gives them all. */
    async expectListed(from = repository, pick = (points) => points) {
      const points = await listedPoints(from);
      for (const point of pick(points))
        await expectRestore(from, past.models.get(point.timeline), point);
      return points;
    },
  });
}

/** The first and the last point of each range. */
export function edgesOf(points) {
  const joins = (a, b) => a?.timeline === b?.timeline && a.position + 1 === b.position;
  return points.filter(
    (point, at) => !joins(points[at - 1], point) || !joins(point, points[at + 1]),
  );
}
