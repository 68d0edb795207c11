import { randomBytes } from "node:crypto";
import { backup, detach, history, openPast, openRepository, prune } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { storeSource } from "@stillopen/store";
import { expect, test, vi } from "vitest";
import { all } from "../../../../packages/store/test/stores.ts";
import { pastTimes } from "./past-times.js";
import { failure, guarding, listedPoints, loadInto, PLAIN, world } from "./world.js";

test("every restorable point reads as the store did, and nothing is written", async () => {
  const made = await pastTimes();
  await made.take("full", "ship", "load", "partial");
  await made.model.write("notes", { "key-1": undefined, "key-2": undefined });
  await made.take("increment");
  await made.model.drop("loaded");
  await made.take("ship", "timeline", "ship");
  made.place.calls.length = 0;
  for (const point of await listedPoints(made.repository)) {
    const { contents } = made.models
      .get(point.timeline)
      .states.findLast(({ position }) => position <= point.position);
    const past = await openPast(made.repository, point);
    expect(past).toMatchObject(point);
    expect((await past.listDataSets()).map(({ name }) => name)).toEqual(
      Object.keys(contents).sort(),
    );
    for (const [name, records] of Object.entries(contents)) {
      const set = await past.dataSet(name);
      const entries = Object.keys(records)
        .sort()
        .map((key) => ({ key, value: records[key] }));
      expect(await all(set.scan())).toEqual(entries);
      expect(await all(set.scan({ reverse: true, limit: 2 }))).toEqual(
        entries.toReversed().slice(0, 2),
      );
      expect(await all(set.scan({ start: "key-1", end: "key-3" }))).toEqual(
        entries.filter(({ key }) => /key-[12]/.test(key)),
      );
      expect(await set.get("key-1")).toEqual(records["key-1"]);
    }
    await failure(past.dataSet("absent"), "DATA_SET_NOT_FOUND");
    const notes = await past.dataSet("notes");
    await past.close();
    await failure(notes.get("key-1"), "CLOSED");
  }
  await failure(openPast(made.repository, { position: 9999 }), "OUT_OF_RANGE");
  expect(
    made.place.calls.filter(({ method }) => method === "create" || method === "delete"),
  ).toEqual([]);
});

async function expectPast(repository, model, options, position = model.position) {
  const past = await openPast(repository, options);
  const entries = await all((await past.dataSet("notes")).scan());
  await past.close();
  expect(past.position).toBe(position);
  expect(Object.fromEntries(entries.map(({ key, value }) => [key, value]))).toEqual(
    model.states.find((state) => state.position === position).contents.notes,
  );
}

test("the store, or its logs, give the points that are not archived yet", async () => {
  const { model, repository } = await world();
  await backup(model.store, repository);
  const { position } = await model.advance();
  await model.advance();
  await failure(openPast(repository, { position }), "OUT_OF_RANGE");
  for (const survivingLogs of [model.store, model.location]) {
    await expectPast(repository, model, { survivingLogs, position }, position);
    await expectPast(repository, model, { survivingLogs });
    await expectPast(repository, model, { survivingLogs, at: Date.now() });
    await failure(openPast(repository, { survivingLogs, position: 9999 }), "OUT_OF_RANGE");
  }
  const other = await world();
  await failure(openPast(repository, { survivingLogs: other.model.store }), "FOREIGN_HISTORY");
  await failure(openPast(repository, { survivingLogs: "./bank" }), "INVALID_ARGUMENT");
});

test("a tail that is retired meanwhile is found in the archive, and a lost one is an error", async () => {
  const { model, repository } = await world();
  await backup(model.store, repository);
  const { position } = await model.advance();
  const session = await storeSource(model.location, {}).openSession("watch");
  // The head is asked for between the look at the archive and the read of the tail.
  const head = vi.spyOn(session.log, "head").mockImplementationOnce(async () => {
    await model.wearOutLog().then(() => backup(model.store, repository));
    await model.wearOutLog();
    return session.log.head();
  });
  const racing = { location: "store", openSession: async () => session };
  await expectPast(repository, model, { survivingLogs: racing, position }, position);
  expect(head).toHaveBeenCalled();
  expect(await model.logStart()).toBeGreaterThan(position);

  await backup(model.store, repository);
  await detach(model.store, repository);
  await model.wearOutLog();
  await model.wearOutLog();
  const survivingLogs = model.store;
  await expectPast(repository, model, { survivingLogs, position }, position);
  await failure(openPast(repository, { survivingLogs, position: model.position }), "OUT_OF_RANGE");
  await failure(openPast(repository, { survivingLogs }), "DAMAGED");
});

test("a view whose backup is pruned says so, and does not report damage", async () => {
  const { model, repository } = await world();
  await backup(model.store, repository);
  const past = await openPast(repository);
  await model.advance().then(() => backup(model.store, repository));
  await prune(repository, { keepLast: 1 });
  const notes = await past.dataSet("notes");
  await failure(notes.get("key-1"), "RETIRED");
  await failure(all(notes.scan()), "RETIRED");
  await past.close();
});

test("one record of a large backup costs a few ranged reads", async () => {
  const count = Number(process.env.PAST_MEBIBYTES ?? 32) * 1024;
  const { model, path } = await world();
  const wanted = { key: count >> 1, value: randomBytes(1024) };
  function* records() {
    for (let key = 0; key < count; key++)
      yield key === wanted.key ? wanted : { key, value: randomBytes(1024) };
  }
  await model.store.loadUnlogged("large", records());
  const driver = local(path("repository"));
  const { copyBytes } = await backup(model.store, await openRepository(driver, PLAIN));
  expect(copyBytes).toBeGreaterThan(count * 1024);

  const [reads, read] = [[], driver.objects.read.bind(driver.objects)];
  driver.objects.read = async (name, options) => {
    const bytes = await read(name, options);
    reads.push({ name, bytes: bytes.length });
    return bytes;
  };
  const past = await openPast(await openRepository(driver, PLAIN));
  expect(await (await past.dataSet("large")).get(wanted.key)).toEqual(wanted.value);
  await past.close();
  const bytes = reads.reduce((sum, each) => sum + each.bytes, 0);
  if (process.env.PAST_MEBIBYTES) console.info({ copyBytes, bytes, reads });
  expect(reads.filter(({ name }) => name.includes("/part-"))).toHaveLength(3);
  expect(bytes).toBeLessThan(256 * 1024);
}, 600_000);

test("history gives a record's changes from the store, the repository or both", async () => {
  const { model, repository, place } = await world();
  const guard = await guarding(model.store, repository);
  await guard.ready;
  const updater = expect.stringContaining(`:${process.pid}:`);
  const changes = [];
  const change = async (before, after) => {
    const at = await model.write("people", { ann: after, bob: changes.length });
    changes.push({ ...at, updater, action: after ? "put" : "delete", before, after });
    await guard.sync();
  };
  await change(undefined, "a");
  await change("a", "b");
  await model.wearOutLog().then(() => guard.sync());
  await model.wearOutLog();
  await change("b", undefined);
  expect(await all(history(model.store, "people", "ann"))).toEqual(changes.slice(2));
  expect(await all(history(model.store, "people", "ann", { repository }))).toEqual(changes);

  await loadInto(model, "people", { ann: "c" });
  changes.push({ position: model.position, time: expect.any(Number), updater, action: "load" });
  await change("c", "d");
  await model.drop("people");
  changes.push({ position: model.position, time: expect.any(Number), updater, action: "drop" });
  await guard.close();
  expect(await all(history(repository, "people", "ann"))).toEqual(changes);
  expect(await all(history(repository, "notes", "nobody"))).toEqual([]);
  await failure(all(history(repository, "absent", "ann")), "DATA_SET_NOT_FOUND");

  await place.remove((await place.names("archive/"))[1]);
  await failure(all(history(repository, "people", "ann")), "DAMAGED");
});

test("history follows a timeline back to its parent, as far as the fork", async () => {
  const made = await pastTimes();
  await made.take("full");
  const first = made.model;
  await first.write("people", { ann: "shared" });
  await made.take("ship", "timeline");
  await made.model.write("people", { ann: "child" });
  await made.take("ship");
  await first.write("people", { ann: "parent" });
  await backup(first.store, made.repository);
  const valuesOf = async ({ store: { timeline } }) =>
    (await all(history(made.repository, "people", "ann", { timeline }))).map(({ after }) => after);
  expect(await valuesOf(made.model)).toEqual(["shared", "child"]);
  expect(await valuesOf(first)).toEqual(["shared", "parent"]);
});
