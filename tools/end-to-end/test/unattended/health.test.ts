import { backup, detach, list, prune, status } from "@stillopen/backup";
import { expect, test } from "vitest";
import {
  DENIED,
  eventually,
  expectRestore,
  failure,
  guarding,
  listedPoints,
  loadInto,
  skippingClock,
  world,
} from "./world.js";

const HOUR_MS = 3_600_000;
const problemsOf = async ({ store }, options = {}) =>
  (await status(store, options)).problems.join();

test("an unlogged load is a problem until a whole backup has it, though its commit is shipped", async () => {
  const { model, repository } = await world();
  await backup(model.store, repository);
  await loadInto(model, "cities", { a: 1 });
  await backup(model.store, repository, { dataSets: ["notes"] });
  expect((await status(model.store)).repositories).toMatchObject([{ backlog: 0 }]);
  expect(await problemsOf(model)).toContain('"cities" was loaded');
  expect((await status(model.store, { repository })).problems).toHaveLength(1);
  await backup(model.store, repository, { incremental: true });
  expect(await problemsOf(model)).toBe("");
});

test.each(["detached", "never attached"])("a store that is %s falls behind too", async (how) => {
  const skip = skippingClock();
  const { model, repository } = await world();
  await backup(model.store, repository, { attach: how === "detached" });
  if (how === "detached") await detach(model.store, repository);
  skip(26 * HOUR_MS);
  expect(await problemsOf(model)).toBe("");
  await model.advance(1);
  expect(await problemsOf(model)).toContain("No repository is attached");
  expect(await problemsOf(model, { maxLag: "2d" })).toBe("");
  await backup(model.store, repository, { attach: false });
  await model.advance(1);
  expect(await problemsOf(model)).toBe("");
});

test("a repository at a slow pace is late only once it has missed its turn", async () => {
  const skip = skippingClock();
  const { model, repository } = await world();
  await (await guarding(model.store, repository, { shipEvery: "1h" })).close();
  await model.advance(1);
  skip(HOUR_MS);
  expect(await problemsOf(model)).toBe("");
  skip(61_000);
  expect(await problemsOf(model)).toContain("It lacks commits");

  await (await guarding(model.store, repository)).close();
  await model.advance(1);
  skip(61_000);
  expect(await problemsOf(model)).toContain("It lacks commits");
});

test("a task that failed is no problem once it is turned off", async () => {
  const { model, repository, place } = await world();
  place.rule = ({ method }) => (method === "delete" ? DENIED : undefined);
  for (let round = 0; round < 2; round++) await backup(model.store, repository);
  const guard = await guarding(model.store, repository, { keepLast: 1, pruneEvery: 1 });
  await guard.next("problem", { task: "prune" });
  await guard.close();
  expect(await problemsOf(model)).toContain("The last prune failed");
  await guarding(model.store, repository);
  await eventually(async () => expect(await problemsOf(model)).toBe(""));
});

test("once a drill finds damage, nothing is pruned, and the next backup is a full one", async () => {
  const skip = skippingClock();
  const { model, repository, place } = await world();
  const sound = await backup(model.store, repository);
  await model.advance();
  const { id } = await backup(model.store, repository);
  place.rule = ({ method, name }) =>
    method === "read" && name === `copies/${id}/part-0` ? { kind: "flip-byte" } : undefined;
  const first = await guarding(model.store, repository, { drillEvery: 1 });
  await first.next("problem", { task: "drill" });
  await first.close();

  // Prune is the most overdue.
  skip(6 * HOUR_MS);
  const guard = await guarding(model.store, repository, { keepLast: 1, pruneEvery: "1h" });
  expect((await guard.next("prune")).removed.map((each) => each.id)).toEqual([sound.id, id]);
  expect(guard.told("backup")).toMatchObject([{ parent: undefined }]);
  expect(guard.told("drill")).toHaveLength(1);
  expect(await problemsOf(model)).toBe("");
  await expectRestore(repository, model);
});

test("a queue that is empty at every look still gets backups, so its log can be pruned", async () => {
  const skip = skippingClock();
  const { model, repository } = await world();
  await model.create("queue");
  const queue = await model.store.dataSet("queue");
  const first = await backup(model.store, repository);
  const jobs = Array.from({ length: 60 }, (_, key) => key);
  await Promise.all(jobs.map((key) => queue.put(key, "job").then(() => queue.delete(key))));
  skip(7 * HOUR_MS);
  const guard = await guarding(model.store, repository);
  const increment = await guard.next("backup");
  await guard.close();
  await prune(repository, { keepLast: 1 });
  expect(await listedPoints(repository)).toMatchObject(
    [first, increment].map(({ position }) => ({ position })),
  );
  await expectRestore(repository, model);
});

test("sync rejects where the backup that a load needs is denied", async () => {
  const { model, repository, place } = await world();
  const guard = await guarding(model.store, repository);
  await guard.ready;
  place.rule = ({ method, name }) =>
    method === "create" && name.startsWith("copies/") ? DENIED : undefined;
  await loadInto(model, "cities", { a: 1 });
  await failure(guard.sync(), "ACCESS_DENIED");
});

test("a count given as keepWithin is not taken for milliseconds", async () => {
  const { model, repository } = await world();
  for (let round = 0; round < 2; round++) await backup(model.store, repository);
  await failure(prune(repository, { keepWithin: 30, keepLast: 1 }), "INVALID_ARGUMENT");
  expect((await list(repository)).backups).toHaveLength(2);
});
