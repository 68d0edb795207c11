import { backup, list, prune, verify } from "@stillopen/backup";
import { expect, test } from "vitest";
import { bytesIn, filesIn } from "../backup/scene.js";
import { edgesOf, HOUR_MS, pastTimes } from "./past-times.js";
import { expectRestore, failure, ifLong, listedPoints, OUTAGE, world } from "./world.js";

const idsOf = (backups) => backups.map(({ id }) => id);
const SEEDS = Number(process.env.PRUNE_SEEDS ?? ifLong(8, 1));

test.each(Array.from({ length: SEEDS }, (_, seed) => seed))(
  "across chains, partial backups, folds, gaps and timelines, what is kept restores (seed %i)",
  async (seed) => {
    const past = await pastTimes();
    const random = await past.wander(seed, 12);
    const before = await listedPoints(past.repository);
    const { backups } = await list(past.repository);
    const count = () => 1 + Math.floor(random() * 3);
    const policies = [
      { keepLast: count() },
      { keepDaily: count() },
      { keepWithin: `${count() + 1}d` },
      { keepHourly: 4, keepLast: 1 },
    ];
    for (const policy of policies) {
      const { repository, names } = await past.place.clone();
      const [untouched, planned] = [
        await names(),
        await prune(repository, { ...policy, dryRun: true }),
      ];
      expect(await names()).toEqual(untouched);
      expect(await prune(repository, policy)).toEqual({ ...planned, dryRun: false });
      const after = await past.expectListed(repository, policy.keepWithin ? edgesOf : undefined);
      expect(before).toEqual(expect.arrayContaining([...after]));
      expect(after.at(-1)).toEqual(before.at(-1));

      const whole = backups.filter(({ partial }) => !partial);
      const taken = [
        ...new Map(whole.map((each) => [`${each.timeline} ${each.position}`, each])).values(),
      ];
      const oldest = taken.slice(-(policy.keepLast ?? 1))[0];
      const horizon = Date.now() - Number.parseInt(policy.keepWithin ?? "0", 10) * 24 * HOUR_MS;
      const timeOf = ({ timeline, position }) =>
        past.models.get(timeline).states.findLast((state) => state.position <= position).time;
      const first = before.findIndex(
        ({ timeline, position }) => timeline === oldest.timeline && position === oldest.position,
      );
      expect(after).toEqual(
        expect.arrayContaining(
          before.filter((point, at) => at >= first || timeOf(point) > horizon),
        ),
      );
      await verify(repository);
      expect(await prune(repository, policy)).toMatchObject({
        removed: [],
        abandoned: 0,
        bytes: 0,
      });
    }
  },
);

test("each rule keeps exactly what it says", async () => {
  const past = await pastTimes();
  // From a Monday at 00:30 UTC, a backup every 12 hours.
  const WEEK_MS = 7 * 24 * HOUR_MS;
  past.skip(WEEK_MS - ((Date.now() + 72 * HOUR_MS) % WEEK_MS) + HOUR_MS / 2);
  const taken = [];
  for (let step = 0; step < 16; step++) {
    if (step > 0) past.skip(12 * HOUR_MS);
    taken.push(...(await past.take("full")));
  }
  const span = (from, to) => [taken[from].position, taken[to].position];
  for (const [policy, ranges] of [
    [{ keepLast: 3 }, [span(13, 15)]],
    // One pause of 12 hours may have been a leap of the clock.
    [{ keepWithin: "25h" }, [span(11, 15)]],
    [{ keepHourly: 2 }, [span(14, 14), span(15, 15)]],
    [{ keepDaily: 3 }, [span(11, 11), span(13, 13), span(15, 15)]],
    [{ keepWeekly: 5, keepLast: 2 }, [span(13, 13), span(14, 15)]],
    [{ keepMonthly: 1, keepYearly: 1 }, [span(15, 15)]],
  ]) {
    const { repository } = await past.place.clone();
    await prune(repository, policy);
    const [timeline] = (await list(repository)).timelines;
    expect(timeline.ranges.map(({ from, to }) => [from.position, to.position])).toEqual(ranges);
    for (const { from, to, until } of timeline.ranges) {
      const restoreAt = (at) => expectRestore(repository, past.model, { at });
      expect([await restoreAt(from.time), await restoreAt(until)]).toEqual([
        from.position,
        to.position,
      ]);
    }
  }
});

test("killed after each of its writes, it leaves all that is listed whole, and the next one finishes", async () => {
  const past = await pastTimes();
  await past.take("full", "ship", "gap", "load", "timeline", "killed");
  past.skip(24 * HOUR_MS);
  await past.take("ship", "gap", "load", "full", "increment", "fold");
  const policy = { keepDaily: 2 };
  const finished = await past.place.clone();
  await prune(finished.repository, policy);
  const lasting = async ({ names, removals }) => [
    ...(await names()).filter((name) => !name.startsWith("removals/final-")),
    ...(await removals())
      .flatMap((each) => (each.of === "backup" ? [] : JSON.stringify(each)))
      .sort(),
  ];

  // A kill after a read leaves what a kill after the write before it does.
  let writes = 0;
  for (let done = false; !done; writes += ifLong(1, 9)) {
    const place = await past.place.clone();
    let left = writes;
    const dying = await place.open(({ method }) => {
      if (method === "create" || method === "delete") left--;
      return left < 0 ? OUTAGE : undefined;
    });
    done = await prune(dying, policy).then(
      () => true,
      () => false,
    );
    await past.expectListed(place.repository, edgesOf);
    await verify(place.repository);
    await prune(place.repository, policy);
    expect(await lasting(place), `after ${writes} writes`).toEqual(await lasting(finished));
  }
  expect(writes).toBeGreaterThan(40);
});

test("it clears what killed backups left, once they are overtaken or silent", async () => {
  const past = await pastTimes();
  const { repository, place } = past;
  const folders = async () =>
    new Set((await place.names("copies/")).map((name) => name.split("/")[1]));
  await past.take("full", "killed");
  expect(await prune(repository, { keepLast: 9 })).toMatchObject({ abandoned: 0 });
  past.skip(25 * HOUR_MS);
  expect(await prune(repository, { keepLast: 9 })).toMatchObject({ abandoned: 1 });
  await past.take("killed", "snapshot");
  const { abandoned, kept } = await prune(repository, { keepLast: 9 });
  expect([abandoned, await folders()]).toEqual([1, new Set(idsOf(kept))]);
  past.skip(31 * 24 * HOUR_MS);
  await prune(repository, { keepLast: 9 });
  expect(await place.names("removals/proposed-")).toEqual([]);
  expect((await place.removals()).filter(({ of }) => of === "backup")).toEqual([]);
  await past.expectListed();
});

test("it keeps the older backups while the newest lacks an object", async () => {
  const past = await pastTimes();
  const [, { id }] = await past.take("full", "full");
  await past.place.remove(`copies/${id}/part-0`);
  const before = await past.place.names();
  expect((await failure(prune(past.repository, { keepLast: 1 }), "DAMAGED")).hint).toContain(
    "Nothing was deleted",
  );
  expect(await past.place.names()).toEqual(before);
  await past.take("full");
  expect((await prune(past.repository, { keepLast: 1 })).removed).toHaveLength(2);
  await past.expectListed();
});

test("listings that are short, each or all, never cost what is needed", async () => {
  const past = await pastTimes();
  await past.take(
    "full",
    "increment",
    "ship",
    "timeline",
    "increment",
    "ship",
    "full",
    "increment",
    "ship",
  );
  const policy = { keepLast: 3 };
  const whole = await past.place.clone();
  await prune(whole.repository, policy);
  const needed = await listedPoints(whole.repository);
  for (const folders of [
    "backups",
    "published",
    "backups|published",
    "archive",
    "copies",
    "backups|published|copies",
    "backups|published|copies|archive",
  ]) {
    for (const keep of ifLong([0, 1, 3, 5, 9], [0, 3])) {
      const place = await past.place.clone();
      const misled = await place.open(({ method, name }) =>
        method === "list" && name.match(`^(${folders})/`)
          ? { kind: "short-list", keep }
          : undefined,
      );
      await prune(misled, policy).catch(({ code }) =>
        expect(code).toMatch(/STORAGE_FAILED|DAMAGED/),
      );
      expect(await listedPoints(place.repository), `${folders} ${keep}`).toEqual(
        expect.arrayContaining([...needed]),
      );
      await verify(place.repository);
    }
  }
});

test("over 100 cycles of backup and prune, local and remote bytes level off", async () => {
  const { model, repository, place, path } = await world();
  const samples = [];
  for (let cycle = 0; cycle < 100; cycle++) {
    await model.write("notes", { filler: `${cycle} `.padEnd(200_000, "filler") });
    model.states.splice(1, model.states.length - 2);
    await backup(model.store, repository, { incremental: cycle % 5 > 0 });
    await prune(repository, { keepLast: 2 });
    samples.push({
      local: bytesIn(path("store")),
      files: filesIn(path("store")).length,
      remote: await place.bytes(),
      objects: (await place.names()).length,
    });
  }
  for (const measure of Object.keys(samples[0])) {
    const peak = (from, to) => Math.max(...samples.slice(from, to).map((each) => each[measure]));
    expect(peak(70, 100), measure).toBeLessThan(peak(35, 65) * 1.1);
  }
  await expectRestore(repository, model);
}, 400_000);
