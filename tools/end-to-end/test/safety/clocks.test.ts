import { backup, compact, list, prune, restore, status } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { Model } from "../backup/model.js";
import {
  expectRestore,
  failure,
  guarding,
  listedPoints,
  OUTAGE,
  PLAIN,
  skippingClock,
  world,
} from "../unattended/world.js";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const ONLY_SHIPPING = {
  incrementalEvery: false,
  fullEvery: false,
  compactEvery: false,
  drillEvery: false,
};

/** `skip` lets time pass. `set` makes the wall clock wrong by so much, and `now` is the true time. */
function clock() {
  const skip = skippingClock();
  const now = Date.now;
  let offset = 0;
  Date.now = () => now() + offset;
  const set = (ms) => {
    offset = ms;
  };
  return { skip, now, set };
}

/** Commits a minute apart. Gives each one's position, and a true time just after it. */
async function commits(model, time, count, afterEach = () => {}) {
  const made = [];
  while (made.length < count) {
    const { position } = await model.advance(1);
    await afterEach();
    made.push({ position, at: time.now() + 30_000 });
    time.skip(MINUTE);
  }
  return made;
}

test.each([DAY, HOUR, -HOUR, -DAY])(
  "after a clock was off by %i ms, a time is right or refused",
  async (offset) => {
    const time = clock();
    const { model, repository } = await world();
    const guard = await guarding(model.store, repository, ONLY_SHIPPING);
    await guard.ready;
    const before = await commits(model, time, 3, () => guard.sync());
    time.set(offset);
    const during = await commits(model, time, 2, () => guard.sync());
    time.set(0);
    const after = await commits(model, time, 5, () => guard.sync());
    await guard.close();
    expect(Math.abs(model.states.at(-1).time - time.now())).toBeLessThan(2 * MINUTE);

    for (const round of ["as shipped", "compacted"]) {
      for (const { position, at } of [...before.slice(0, -1), ...after.slice(0, -1)])
        expect(await expectRestore(repository, model, { at }), round).toBe(position);
      for (const { at } of during) {
        const error = await failure(
          restore(repository, memory(), { ...PLAIN, at }),
          "OUT_OF_RANGE",
        );
        expect(error.message).toMatch(/ambiguous/);
      }
      await compact(repository);
    }
    expect(await compact(repository)).toEqual({ written: 0, removed: 0 });
  },
);

test.each(["archive", "surviving logs"])(
  "a wrong clock within one stretch of the %s shows too",
  async (from) => {
    const time = clock();
    const { model, repository } = await world();
    await backup(model.store, repository);
    const before = await commits(model, time, 2);
    time.set(DAY);
    const [during] = await commits(model, time, 1);
    time.set(0);
    const after = await commits(model, time, 3);
    if (from === "archive") await backup(model.store, repository);
    await model.store.close();
    const logs = from === "archive" ? {} : { survivingLogs: model.location };
    for (const { position, at } of [before[0], ...after.slice(0, -1)])
      expect(await expectRestore(repository, model, { at, ...logs })).toBe(position);
    await failure(
      restore(repository, memory(), { ...PLAIN, ...logs, at: during.at }),
      "OUT_OF_RANGE",
    );
  },
);

test("a restore by a clock that was ahead does not send later times to the old timeline", async () => {
  const time = clock();
  const { model, repository, path } = await world();
  await backup(model.store, repository);
  time.set(DAY);
  await restore(repository, local(path("next")));
  time.set(0);
  const next = await model.branch(path("next"), Infinity);
  await backup(next.store, repository);
  const [first] = await commits(next, time, 2);
  await backup(next.store, repository);
  expect(await expectRestore(repository, next, { at: first.at })).toBe(first.position);
});

/** Four weeks with a backup each day. */
async function month(time) {
  const made = await world();
  for (let day = 0; day < 28; day++) {
    time.skip(DAY);
    await made.model.advance(1);
    await backup(made.model.store, made.repository);
  }
  return made;
}

test.each([
  ["the host that prunes", async () => {}],
  [
    "the source and the host that prunes",
    ({ model, repository }) => backup(model.store, repository),
  ],
])("a clock that is three weeks ahead on %s ages nothing", async (_, whileAhead) => {
  const time = clock();
  const made = await month(time);
  const { model, repository, place } = made;
  const points = await listedPoints(repository);
  time.set(21 * DAY);
  await whileAhead(made);
  for (const rules of [{ keepWithin: "28d" }, { keepDaily: 28 }])
    expect((await prune((await place.clone()).repository, rules)).removed).toEqual([]);
  await prune(repository, { keepWithin: "28d" });
  time.set(0);
  await model.advance(1);
  await prune(repository, { keepWithin: "28d" });
  expect(await listedPoints(repository)).toEqual(expect.arrayContaining(points));
  await expectRestore(repository, model, points[0]);

  // Time that has really passed does age them.
  for (let day = 0; day < 10; day++) {
    time.skip(DAY);
    await backup(model.store, repository);
  }
  expect((await prune(repository, { keepWithin: "7d" })).kept.length).toBeLessThanOrEqual(10);
  await expectRestore(repository, model);
});

test("a clock that stays ahead for days ages no more than those days", async () => {
  const time = clock();
  const { model, repository } = await month(time);
  const { backups } = await list(repository);
  time.set(21 * DAY);
  for (let hours = 0; hours < 72; hours += 6) {
    time.skip(6 * HOUR);
    await backup(model.store, repository);
  }
  const { removed } = await prune(repository, { keepWithin: "28d" });
  // The rule reaches back to the third. The six hours that went with the leap keep the second too.
  expect(removed.map(({ id }) => id)).toEqual([backups[0].id]);
  await expectRestore(repository, model, { backup: backups[2].id });
});

test("a deleted source is removed by time that has passed, and not by a clock that is ahead", async () => {
  const time = clock();
  const { model, repository, path } = await world();
  const gone = await Model.open(path("gone"));
  await backup(model.store, repository, { source: "live" });
  await backup(gone.store, repository, { source: "gone" });
  const { place, top } = await repository.source("gone").require();
  await place.noteDeleted(top, Date.now());
  const namesAfterDays = async (days) => {
    for (let day = 0; day < days; day++) {
      time.skip(DAY);
      await backup(model.store, repository, { source: "live" });
    }
    await prune(repository, { keepDeleted: "3d" });
    return (await list(repository)).sources.map(({ name }) => name);
  };
  time.set(400 * DAY);
  expect(await namesAfterDays(0)).toEqual(["gone", "live"]);
  expect(await namesAfterDays(2)).toEqual(["gone", "live"]);
  expect(await namesAfterDays(2)).toEqual(["live"]);
  await expectRestore(repository, model);
});

test("backups that a wrong clock has dated take no day's place", async () => {
  const time = clock();
  const { model, repository } = await month(time);
  const days = (await list(repository)).backups.slice(-6).map(({ id }) => id);
  for (const offset of [400 * DAY, 401 * DAY, 0]) {
    time.set(offset);
    time.skip(offset === 0 ? DAY : MINUTE);
    await backup(model.store, repository);
  }
  const { kept } = await prune(repository, { keepDaily: 7 });
  expect(kept.map(({ id }) => id).slice(0, 6)).toEqual(days);
  await expectRestore(repository, model, { backup: days[0] });
});

test("a backup that is dated in the future stops no schedule, and a commit hides no lag", async () => {
  const time = clock();
  const { model, repository, place } = await world();
  time.set(30 * DAY);
  await backup(model.store, repository);
  time.set(0);
  await model.advance(1);
  const guard = await guarding(model.store, repository, { incrementalEvery: "1h" });
  await guard.next("backup");
  await guard.sync();

  place.rule = () => OUTAGE;
  time.set(30 * DAY);
  await model.advance(1);
  time.set(0);
  time.skip(10 * MINUTE);
  expect((await status(model.store)).repositories[0].lagMs).toBeGreaterThanOrEqual(10 * MINUTE);
  place.rule = undefined;
  await guard.close();
  await expectRestore(repository, model);
});
