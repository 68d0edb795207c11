import { list, openRepository, protect, restore } from "@stillopen/backup";
import { StillOpenError } from "@stillopen/core";
import { memory, withFaults } from "@stillopen/driver-kit";
import { expect, onTestFinished, vi } from "vitest";
import { scratch } from "../../harness/scratch.js";
import { Model } from "../backup/model.js";
import { PLAIN } from "../backup/scene.js";
import { namesIn } from "../cloud/bucket.ts";

export { atStep, failure, PLAIN } from "../backup/scene.js";

/** For a repository whose failures are meant. */
export const HASTY = { ...PLAIN, retry: { attempts: 1, timeoutMs: 3_600_000 } };
export const OUTAGE = { kind: "fail" };
export const DENIED = {
  kind: "fail",
  error: new StillOpenError("ACCESS_DENIED", "Denied.", { hint: "Ask." }),
};

/** The long suite tries every case, and the usual one a sample. */
export const ifLong = (all, some) => (process.env.STILLOPEN_LONG ? all : some);

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });

/** A repository in memory, or at a driver. A test can change its `rule` at any time. */
export async function vault(driver = memory(), options = HASTY) {
  const place = {
    driver,
    rule: undefined,
    calls: [],
    names: (prefix) => namesIn(driver, prefix),
    remove: (...names) => driver.objects.delete(names, {}),
    /** As the product would, under the repository's key. */
    writeMarker: async (name) => (await place.repository.require()).vault.createJson(name, {}),
    /** What the removal records take away, in no order. */
    async removals() {
      const { vault } = await place.repository.require();
      const records = await Promise.all(
        (await place.names("removals/")).map((name) => vault.read(name)),
      );
      return records.map((record) => JSON.parse(record).subject);
    },
    /** Another host's handle. */
    open: (rule = () => {}) => openRepository(withFaults(driver, rule), options),
    async bytes() {
      const sizes = [];
      for await (const { size } of driver.objects.list("", {})) sizes.push(size);
      return sizes.reduce((sum, size) => sum + size, 0);
    },
    async clone() {
      const copy = memory();
      for (const name of await place.names())
        await copy.objects.create(name, await driver.objects.read(name, {}), {});
      return vault(copy);
    },
  };
  place.repository = await place.open((call) => place.calls.push(call) && place.rule?.(call));
  return place;
}

/** A store with a few commits, and a repository that has no backup yet. */
export async function world(driver = undefined) {
  const path = scratch();
  const model = await Model.open(path("store"));
  await model.advance();
  const place = await vault(driver);
  return { path, model, place, repository: place.repository };
}

/** A guard that is closed with the test. `told(type)` gives its events so far. */
export async function guarding(source, repository, options = {}) {
  const events = [];
  const onEvent = (event) => events.push(event);
  const guard = await protect(source, repository, { shipEvery: 20, onEvent, ...options });
  onTestFinished(async () => {
    const closed = guard.close({ signal: AbortSignal.abort() }).catch(() => {});
    // With the clocks stopped it may never end.
    if (!vi.isFakeTimers()) await closed;
  });
  const told = (type) => events.filter((event) => event.type === type);
  const next = async (type, wanted = {}, count = 1) => {
    const matching = () =>
      told(type).filter((event) => expect.objectContaining(wanted).asymmetricMatch(event));
    await eventually(() => expect(matching().length, type).toBeGreaterThanOrEqual(count));
    return matching()[count - 1];
  };
  return Object.assign(guard, { told, next });
}

/** Restores, and holds the result against the model. Gives the position. */
export async function expectRestore(repository, model, options = {}) {
  const target = memory();
  const { position } = await restore(repository, target, { ...PLAIN, ...options });
  const wanted = options.position ?? (options.backup || options.at ? position : Infinity);
  await model.expectAt(target, wanted, PLAIN);
  return position;
}

/** Every point that `list` shows, as `{ timeline, position }`. */
export async function listedPoints(repository) {
  const { timelines, problems } = await list(repository);
  expect(problems).toEqual([]);
  return timelines.flatMap(({ id, ranges }) =>
    ranges.flatMap(({ from, to }) =>
      Array.from({ length: to.position - from.position + 1 }, (_, step) => ({
        timeline: id,
        position: from.position + step,
      })),
    ),
  );
}

export async function loadInto(model, name, records) {
  const entries = Object.entries(records).map(([key, value]) => ({ key, value }));
  const { position, time } = await model.store.loadUnlogged(name, entries);
  model.states.push({ position, time, contents: { ...model.contents, [name]: records } });
}

/** Moves `Date` and `performance.now` on, and leaves timers alone. */
export function skippingClock() {
  const [wall, steady] = [Date.now, performance.now];
  let skippedMs = 0;
  Date.now = () => wall() + skippedMs;
  performance.now = () => steady.call(performance) + skippedMs;
  onTestFinished(() => {
    Date.now = wall;
    performance.now = steady;
  });
  return (ms) => {
    skippedMs += ms;
  };
}
