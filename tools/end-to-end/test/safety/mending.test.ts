import { cpSync, rmSync, writeFileSync } from "node:fs";
import { backup, detach, list, restore, status } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { storeSource } from "@stillopen/store";
import { describe, expect, test } from "vitest";
import { filesIn } from "../backup/scene.js";
import {
  eventually,
  expectRestore,
  failure,
  guarding,
  OUTAGE,
  PLAIN,
  skippingClock,
  world,
} from "../unattended/world.js";

const MIB = 2 ** 20;

/** A store of several parts, whose first backup was cut short after some had arrived. */
async function interrupted() {
  const made = await world();
  const { model, place } = made;
  for (let index = 0; index < 10; index++)
    await model.write("large", { [index]: `${index}`.repeat(MIB) });
  const dying = await place.open(({ method, name }) =>
    method === "create" && name.endsWith("/contents") ? OUTAGE : undefined,
  );
  await failure(backup(model.store, dying), "UNAVAILABLE");
  return made;
}

/** A store whose sessions `change` has been at. */
function altered(model, change) {
  const source = storeSource(model.location, {});
  return {
    location: source.location,
    async openSession(purpose) {
      const session = await source.openSession(purpose);
      change(session);
      return session;
    },
  };
}

describe("an interrupted backup is dropped", () => {
  test.each([1, 2])(
    "where the log since has a gap that shows at reading %i",
    async (fromReading) => {
      const { model, repository } = await interrupted();
      const { position } = await model.advance();
      await model.advance();
      let readings = 0;
      const source = altered(model, (session) => {
        const log = session.log.read;
        session.log.read = async function* (after, through) {
          const isLost = after.position < position && ++readings >= fromReading;
          for await (const batch of log(after, through)) {
            if (isLost && batch.commits[0].position >= position)
              throw Object.assign(new Error("Not kept."), {
                name: "StillOpenError",
                code: "RETIRED",
                details: {},
              });
            yield batch;
          }
        };
      });
      expect(await backup(source, repository)).toMatchObject({ keptBytes: 0 });
      await expectRestore(repository, model);
    },
  );

  test("where its notes are damaged", async () => {
    const { model, repository, path } = await interrupted();
    const notes = filesIn(path("store")).filter((name) => name.includes("resume/"));
    expect(notes).not.toEqual([]);
    for (const name of notes) writeFileSync(path("store", name), "");
    expect(await backup(model.store, repository)).toMatchObject({ keptBytes: 0 });
    await expectRestore(repository, model);
  });
});

test("damaged notes at the source stop neither status nor protect", async () => {
  const { model, repository, path } = await world();
  const first = await guarding(model.store, repository);
  await model.advance().then(() => first.sync());
  await first.close();
  const notes = filesIn(path("store")).filter((name) =>
    /notes\/(reports|pins|history|claims)\//.test(name),
  );
  for (const name of notes) writeFileSync(path("store", name), "damaged");
  await model.advance();
  await status(model.store);
  const guard = await guarding(model.store, repository);
  await guard.sync();
  expect((await status(model.store)).repositories).toMatchObject([{ position: model.position }]);
  await expectRestore(repository, model);
});

describe("a base that the repository has lost", () => {
  const lose = async (place) =>
    place.remove(...(await place.names("copies/")).filter((name) => /part-/.test(name)));

  test("makes status unhealthy, and protect takes a new one before it is ready", async () => {
    const { model, repository, place } = await world();
    await backup(model.store, repository);
    await lose(place);
    expect((await status(model.store, { repository })).problems).toEqual([
      expect.stringMatching(/does not restore/),
    ]);
    const guard = await guarding(model.store, repository);
    await guard.ready;
    await expectRestore(repository, model);
    await eventually(async () =>
      expect((await status(model.store, { repository })).problems).toEqual([]),
    );
  });

  test("is noticed by a protect that is running, and idle", async () => {
    const skip = skippingClock();
    const { model, repository, place } = await world();
    const guard = await guarding(model.store, repository);
    await guard.sync();
    await lose(place);
    skip(61_000);
    expect((await guard.next("problem")).error.message).toMatch(/does not restore/);
    await guard.next("backup", {}, 2);
    await expectRestore(repository, model);
  });
});

test("a stop keeps trying through an outage until its signal fires", async () => {
  const { model, repository, place } = await world();
  const guard = await guarding(model.store, repository);
  await guard.ready;
  place.rule = () => OUTAGE;
  await model.advance();
  const closed = guard.close({ signal: new AbortController().signal });
  const failed = guard.told("problem").length;
  await guard.next("problem", {}, failed + 3);
  place.rule = undefined;
  await closed;
  await expectRestore(repository, model);

  const next = await guarding(model.store, repository);
  await next.ready;
  place.rule = () => OUTAGE;
  await model.advance();
  const deadline = new AbortController();
  const refused = failure(next.close({ signal: deadline.signal }), "UNAVAILABLE");
  await next.next("problem", {}, 3);
  deadline.abort();
  await refused;
});

test("a backlog past its limit is a loud gap, after which protect goes on with an increment", async () => {
  const { model, repository, place } = await world();
  const guard = await guarding(model.store, repository, { maxBacklog: MIB });
  const base = await guard.next("backup");
  const { position: shipped } = await guard.sync();
  place.rule = () => OUTAGE;
  await model.advance();
  expect((await status(model.store)).repositories[0]).toMatchObject({
    backlog: 3,
    backlogBytes: expect.any(Number),
    maxBacklogBytes: MIB,
  });

  for (let round = 0; round < 5; round++)
    await model.write("notes", { ballast: `${round}`.repeat(3 * MIB) });
  await model.write("notes", { ballast: undefined });
  expect((await guard.next("problem", { task: "backlog" })).error.details).toEqual({
    gapAfter: shipped,
  });
  expect((await status(model.store)).problems).toContainEqual(
    expect.stringMatching(/passed its limit/),
  );

  place.rule = undefined;
  await guard.sync();
  expect(await guard.next("backup", {}, 2)).toMatchObject({
    parent: base.id,
    warnings: [expect.stringMatching(/cannot be restored/)],
  });
  await guard.next("recovered", { task: "backlog" });
  expect(await status(model.store)).toMatchObject({
    healthy: true,
    repositories: [{ lastGap: { after: shipped } }],
  });
  await expectRestore(repository, model);
  await expectRestore(repository, model, { position: shipped });
  await failure(restore(repository, memory(), { ...PLAIN, position: shipped + 1 }), "OUT_OF_RANGE");
});

test("a comparison with a damaged parent gives way to a full backup", async () => {
  const { model, repository, place } = await world();
  await backup(model.store, repository, { attach: false });
  await model.wearOutLog();
  const [part] = (await place.names("copies/")).filter((name) => /part-/.test(name));
  const bytes = Buffer.from(await place.driver.objects.read(part, {}));
  bytes[50] ^= 1;
  await place.remove(part);
  await place.driver.objects.create(part, bytes, {});
  expect(await backup(model.store, repository, { incremental: true })).toMatchObject({
    parent: undefined,
    fullBecause: expect.stringContaining(part),
  });
  await expectRestore(repository, model);
});

describe("a copy of a store's files", () => {
  async function copied() {
    const made = await world();
    await backup(made.model.store, made.repository);
    await made.model.store.close();
    cpSync(made.path("store"), made.path("copy"), { recursive: true });
    return { ...made, copy: await made.model.branch(made.path("copy")) };
  }

  test("goes on where the original is gone", async () => {
    const { copy, repository, path } = await copied();
    rmSync(path("store"), { recursive: true });
    await copy.advance();
    expect((await backup(copy.store, repository, { incremental: true })).parent).toBeDefined();
    await expectRestore(repository, copy);
  });

  test("is refused once the original has shipped, even with no log left to compare", async () => {
    const { model, copy, repository } = await copied();
    await model.reopen();
    const guard = await guarding(model.store, repository);
    await model.advance(1).then(() => guard.sync());
    await guard.close();
    await detach(copy.store, repository);
    await copy.wearOutLog();
    await failure(backup(copy.store, repository), "FOREIGN_HISTORY");
    await expectRestore(repository, model);
  });
});

describe("a source that breaks the contract is refused before anything is published", () => {
  const inStart = (change) => (session) => {
    const start = session.capture.bind(session);
    session.capture = async (...given) => {
      const { state, ...rest } = await start(...given);
      return { ...rest, state: change(state) };
    };
  };
  const inLog = (change) => (session) => {
    const log = session.log.read;
    session.log.read = async function* (...range) {
      for await (const batch of log(...range)) {
        const { updater, stamp, previous, durable, time, commits } = batch;
        yield { updater, stamp, previous, durable, time, commits, ...change(batch) };
      }
    };
  };
  const uuid = "123e4567-e89b-12d3-a456-426614174000";
  const faults = {
    "a UUID as its timeline": (session) => Object.assign(session.identity, { timeline: uuid }),
    "a fractional time": inStart((state) => ({ ...state, point: { ...state.point, time: 1.5 } })),
    "a negative digest": inStart((state) => ({
      ...state,
      dataSets: state.dataSets.map((each) => ({ ...each, digest: -1 })),
    })),
    "a fractional time in its log": inLog(({ time }) => ({ time: time + 0.5 })),
    "a UUID as a stamp": inLog(() => ({ stamp: uuid })),
    "a batch that follows no other": inLog(() => ({ previous: "0123456789abcdef" })),
  };
  test.each(Object.keys(faults))("%s", async (name) => {
    const { model, repository } = await world();
    await backup(model.store, repository);
    const before = await list(repository);
    const { position } = model;
    await model.advance();
    await failure(backup(altered(model, faults[name]), repository), "INVALID_ARGUMENT");
    expect(await list(repository)).toEqual(before);
    await expectRestore(repository, model, { position: position + 1 });
  });
});
