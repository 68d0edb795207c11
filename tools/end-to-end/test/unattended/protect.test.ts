import { backup, detach, list, openRepository, protect, status, verify } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { startChild } from "../../harness/child.js";
import { gate } from "../cloud/bucket.ts";
import {
  DENIED,
  eventually,
  expectRestore,
  failure,
  guarding,
  listedPoints,
  loadInto,
  OUTAGE,
  skippingClock,
  vault,
  world,
} from "./world.js";

test("it takes the first backup, ships each commit, and with no policy loses no point", async () => {
  const { model, repository, place } = await world();
  const guard = await guarding(model.store, repository, { compactEvery: 50, pruneEvery: 1 });
  await guard.ready;
  const first = await guard.next("backup");
  expect(first).toMatchObject({ createdRepository: true, attached: true });
  for (let round = 0; round < 6; round++) {
    const { position } = await model.advance(1);
    expect(await guard.next("shipped", { position })).toMatchObject({ commits: 1 });
  }
  await guard.next("compact");
  await eventually(async () => expect((await place.names("archive/")).length).toBeLessThan(4));
  expect(await status(model.store)).toMatchObject({
    healthy: true,
    updaters: [expect.stringContaining(`:${process.pid}:`)],
    repositories: [
      { backlog: 0, lagMs: 0, lastBackup: { id: first.id }, protectedBy: expect.any(String) },
    ],
  });
  await model.advance(1);
  await guard.close();
  const points = await listedPoints(repository);
  expect(points).toHaveLength(8);
  for (const point of points) await expectRestore(repository, model, point);
  expect([...guard.told("prune"), ...guard.told("problem")]).toEqual([]);
  await failure(guard.sync(), "CLOSED");
});

test("a backup of chosen data sets does not make a store healthy", async () => {
  const { model, repository } = await world();
  await backup(model.store, repository, { dataSets: ["notes"] });
  expect((await status(model.store)).problems).toEqual(["No backup has the whole store."]);
  await backup(model.store, repository);
  expect((await status(model.store)).problems).toEqual([]);
});

test("a repository inside the store is refused at once", async () => {
  const { model, path } = await world();
  const inside = await openRepository(local(path("store", "backups")), { encryption: false });
  await failure(protect(model.store, inside), "INVALID_ARGUMENT");
});

test("wrong settings and wrong credentials are refused at once", async () => {
  const { model, repository, place } = await world();
  for (const options of [
    { shipEvery: "soon" },
    { fullEvery: "7" },
    { keepLast: 0 },
    { keepWithin: "6m" },
    { keep: 1 },
  ])
    await failure(protect(model.store, repository, options), "INVALID_ARGUMENT");
  await failure(protect(model.store, await openRepository(memory())), "PASSPHRASE_REQUIRED");
  place.rule = () => DENIED;
  await failure(protect(model.store, repository), "ACCESS_DENIED");
  expect(await status(model.store)).toMatchObject({ healthy: false, repositories: [] });
});

test("a repository that refuses writes fails ready, shows in status, and can be detached", async () => {
  const { model, repository, place } = await world();
  place.rule = ({ method }) => (method === "create" ? DENIED : undefined);
  const guard = await guarding(model.store, repository);
  await failure(guard.ready, "ACCESS_DENIED");
  await failure(guard.close(), "ACCESS_DENIED");
  expect((await status(model.store)).problems.join()).toContain("Denied.");
  await detach(model.store, repository);
  expect((await status(model.store)).repositories).toEqual([]);
});

test("it starts in an outage; sync waits one out, and close does not", async () => {
  const { model, repository, place } = await world();
  place.rule = () => OUTAGE;
  const guard = await guarding(model.store, repository);
  await guard.next("problem", { task: "shipping" });
  place.rule = undefined;
  await guard.ready;
  await guard.next("recovered");

  place.rule = () => OUTAGE;
  const { position } = await model.advance();
  await failure(guard.sync({ signal: AbortSignal.timeout(50) }), "ABORTED");
  const synced = guard.sync();
  await eventually(async () => expect((await status(model.store)).healthy).toBe(false));
  place.rule = undefined;
  expect(await synced).toEqual({ position });
  await expectRestore(repository, model);

  place.rule = () => OUTAGE;
  await model.advance();
  await failure(guard.close(), "UNAVAILABLE");
  const late = await status(model.store, { maxLag: 1 });
  expect(late.repositories).toMatchObject([{ backlog: 3, position, protectedBy: undefined }]);
  expect(late.problems.join()).toContain("It lacks commits");
});

test("an interrupted first backup is resumed, though the store has moved far on", async () => {
  const { model, repository, place } = await world();
  const big = Array.from({ length: 10 }, (_, key) => [
    key,
    Buffer.alloc(2 ** 20, key).toString("latin1"),
  ]);
  await model.write("big", Object.fromEntries(big));
  place.rule = ({ name }) => (name.endsWith("/contents") ? OUTAGE : undefined);
  const guard = await guarding(model.store, repository);
  await guard.next("problem");
  await model.wearOutLog();
  expect((await status(model.store)).repositories).toMatchObject([{ position: undefined }]);
  place.rule = undefined;
  expect((await guard.next("backup")).keptBytes).toBeGreaterThan(0);
  await guard.close();
  await expectRestore(repository, model);
  expect((await detach(model.store, repository)).detached).toHaveLength(1);
});

test("every job gets its turn on a schedule, and one that failed is tried again", async () => {
  const skip = skippingClock();
  const { model, repository, place } = await world();
  await backup(model.store, repository);
  await model.advance();
  place.rule = ({ method, name }) =>
    method === "read" && name.includes("/part-") ? OUTAGE : undefined;
  const every = { incrementalEvery: 1, fullEvery: "1h", pruneEvery: 100, drillEvery: 100 };
  const guard = await guarding(model.store, repository, { ...every, keepLast: 2 });
  await guard.next("problem", { task: "drill" });
  expect((await status(model.store)).repositories).toMatchObject([
    { lastDrill: { passed: false } },
  ]);
  place.rule = undefined;
  await guard.next("backup", { parent: expect.any(String) });
  skip(3_600_000);
  await eventually(async () => {
    await model.advance(1);
    expect(new Set(guard.told("backup").map(({ parent }) => !parent)).size).toBe(2);
    expect(guard.told("prune").flatMap(({ removed }) => removed)).not.toEqual([]);
    expect(guard.told("drill")).not.toEqual([]);
  });
  await guard.close();
  expect(await status(model.store)).toMatchObject({
    healthy: true,
    repositories: [{ lastDrill: { passed: true } }],
  });
  await verify(repository);
  await expectRestore(repository, model);
});

test("an unlogged load is backed up at once, and sync and close wait for that", async () => {
  const { model, repository } = await world();
  const guard = await guarding(model.store, repository);
  await guard.ready;
  await loadInto(model, "cities", { a: 1 });
  await guard.next("backup", {}, 2);
  await expectRestore(repository, model);
  await loadInto(model, "cities", { b: 2 });
  await guard.sync();
  await expectRestore(repository, model);
  await loadInto(model, "towns", { c: 3 });
  await guard.close();
  await expectRestore(repository, model);
  await loadInto(model, "villages", { d: 4 });
  expect((await status(model.store, { repository })).problems.join()).toContain(
    '"villages" was loaded',
  );
});

test("two repositories go at their own pace, and do not set off each other's backups", async () => {
  const { model, repository } = await world();
  const slow = await vault();
  const guards = [
    await guarding(model.store, repository, { incrementalEvery: 30 }),
    await guarding(model.store, slow.repository, { incrementalEvery: 30 }),
  ];
  await Promise.all(guards.map(({ ready }) => ready));
  slow.rule = () => OUTAGE;
  await model.wearOutLog();
  await guards[0].sync();
  await model.wearOutLog();
  await guards[0].sync();
  await guards[1].next("problem", { task: "shipping" });
  const { repositories } = await status(model.store);
  const problemsOf = ({ location }) =>
    repositories.find((each) => each.location === location).problems;
  expect(problemsOf(repository)).toEqual([]);
  expect(problemsOf(slow.repository)).not.toEqual([]);
  slow.rule = undefined;
  for (const [index, each] of [repository, slow.repository].entries()) {
    await guards[index].sync();
    expect((await list(each)).timelines[0].ranges).toHaveLength(1);
    await expectRestore(each, model);
  }
  let seen = [];
  await eventually(async () => {
    seen = [...seen, (await guards[0].sync()).position].slice(-10);
    expect(seen).toEqual(Array(10).fill(seen[0]));
  });
});

test("of several processes one leads; the others can sync and close, and take over", async () => {
  const { model, path } = await world();
  const input = { store: path("store"), repository: path("repository") };
  const children = [0, 1, 2].map(() =>
    startChild(new URL("./protector.js", import.meta.url), input),
  );
  const answer = (child, method) => child.message(({ done }) => done === method);
  const ask = (child, method) => child.send(method) && answer(child, method);
  const readies = await Promise.all(children.map((child) => answer(child, "ready")));
  const [second, third] = children.filter((_, index) => !readies[index].leading);
  const [leader, ...others] = children.filter((_, index) => readies[index].leading);
  expect(others).toEqual([]);
  const { repository } = await vault(local(input.repository));

  let { position } = await model.advance();
  expect(await ask(second, "sync")).toMatchObject({ position, leading: false });
  await expectRestore(repository, model);
  await model.advance();
  await ask(second, "close");
  expect(await second.exited).toBe(0);
  await expectRestore(repository, model);

  await leader.kill();
  ({ position } = await model.advance());
  await third.message(({ type }) => type === "shipped");
  expect(await ask(third, "sync")).toMatchObject({ position, leading: true });
  expect((await list(repository)).backups).toHaveLength(1);
  await expectRestore(repository, model);
});

test("sync does not wait for ever on a leader that hangs", async () => {
  const { model, place, repository } = await world();
  const leader = await guarding(model.store, repository);
  await leader.ready;
  const follower = await guarding(model.store, await place.open());
  await follower.ready;
  const held = gate("create", "archive/");
  place.rule = held.rule;
  await model.advance(1);
  await held.reached;
  await model.advance(1);
  await follower.sync();
  expect(follower.leading).toBe(false);
  await expectRestore(await place.open(), model);
  held.release();
  await leader.sync();
  await verify(repository);
  expect(leader.told("problem")).toEqual([]);
});

test("where deletes are denied it ships and backs up, says so, and piles nothing up", async () => {
  const { model, repository, place } = await world();
  place.rule = ({ method }) => (method === "delete" ? DENIED : undefined);
  const every = { compactEvery: 20, fullEvery: 200, pruneEvery: 20 };
  const guard = await guarding(model.store, repository, { ...every, keepLast: 1 });
  await eventually(async () => {
    await model.advance(1);
    await guard.sync();
    expect(guard.told("compact")).toMatchObject([{ deniedDeletes: true, written: 0 }]);
    expect(guard.told("problem")[0]).toMatchObject({
      task: "prune",
      error: { code: "ACCESS_DENIED" },
    });
    expect(guard.told("backup").length).toBeGreaterThan(1);
  });
  await guard.close();
  expect(await place.names("removals/proposed-")).toEqual([]);
  await verify(repository);
  await expectRestore(repository, model);
});
