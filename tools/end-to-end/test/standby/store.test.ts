import { randomBytes } from "node:crypto";
import { backup, protect, prune, restore } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect, test, vi } from "vitest";
import { closing } from "../../harness/scratch.js";
import { failure, PLAIN, scene } from "../backup/scene.js";
import { readOnly, standby } from "./scene.js";

const ballast = () =>
  Object.fromEntries(
    Array.from({ length: 1000 }, (_, key) => [`b${key}`, randomBytes(2000).toString("hex")]),
  );

async function withCopy(inBucket = false) {
  const parts = await scene();
  const { path, model, repository } = parts;
  const [target, remote] = [
    inBucket ? memory() : local(path("copy")),
    await readOnly(path("repository")),
  ];
  const refresh = (options = {}) => {
    remote.bytes = 0;
    return restore(remote.repository, target, { ...PLAIN, refresh: true, ...options });
  };
  async function reader() {
    const store = closing(await openStore(target, { ...PLAIN, readOnly: true }));
    const notes = await store.dataSet("notes");
    async function read() {
      const found = {};
      for await (const { key, value } of notes.scan()) found[key] = value;
      return found;
    }
    await read();
    return { store, read };
  }
  async function guarding(from = model, options = {}) {
    const guard = closing(await protect(from.store, repository, { shipEvery: 20, ...options }));
    await guard.ready;
    return guard;
  }
  return { ...parts, target, remote, refresh, reader, guarding };
}

test.each([
  ["on disk", false],
  ["in a bucket", true],
])("a store %s is refreshed to any point, under a reader", async (_, inBucket) => {
  const { model, repository, target, remote, refresh, reader } = await withCopy(inBucket);
  await model.write("ballast", ballast());
  await model.write("doomed", { a: 1 });
  const end = await backup(model.store, repository);
  await refresh();
  const whole = remote.bytes;
  const { read } = await reader();
  await model.advance();
  await model.drop("doomed");
  await model.write("new", { b: 2 });
  await model.write("ballast", { b7: undefined, b500: "changed" });
  await backup(model.store, repository, { incremental: true });
  await model.advance();
  await backup(model.store, repository);

  const positions = model.states
    .map(({ position }) => position)
    .filter((each) => each > end.position);
  for (const position of [
    positions.at(-1),
    end.position,
    ...positions.toReversed(),
    positions[5],
  ]) {
    expect(await refresh({ position })).toMatchObject({ outcome: "refreshed", position });
    expect(remote.bytes).toBeLessThan(whole / 3);
    await model.expectAt(target, position, PLAIN);
    expect(await read()).toEqual(
      model.states.findLast((state) => state.position <= position).contents.notes,
    );
  }
});

test("a store's own commits are kept unless told, and it then has a timeline of its own", async () => {
  const { model, repository, path, target, remote, refresh, reader } = await withCopy();
  await model.write("ballast", ballast());
  await backup(model.store, repository);
  await refresh();
  const whole = remote.bytes;
  const staging = await model.branch(path("copy"), (await refresh()).position);
  await staging.write("notes", { own: 1 });
  await staging.write("own", { a: 1 });
  await failure(refresh({ discardChanges: true }), "STORE_OPEN");
  await staging.store.close();
  await model.write("theirs", { b: 2 });
  await backup(model.store, repository, { incremental: true });

  await failure(refresh(), "NOT_EMPTY");
  const { store } = await reader();
  await failure(refresh({ discardChanges: true }), "STORE_OPEN");
  await store.close();
  await staging.expectAt(target);
  const { position } = await refresh({ discardChanges: true });
  expect(remote.bytes).toBeLessThan(whole / 3);
  await model.expectAt(target);
  expect(await refresh()).toMatchObject({ changedRecords: 0 });

  const again = await model.branch(path("copy"), position);
  await again.advance();
  await backup(again.store, repository, { takeOver: true });
  await restore(repository, local(path("last")));
  await again.expectAt(path("last"));
});

test("a standby store goes on through a prune, an unlogged load and a promotion", async () => {
  const { model, repository, path, target, remote, reader, guarding } = await withCopy();
  let guard = await guarding();
  const [first, second] = [target, local(path("second"))].map((each) =>
    standby(remote.repository, each),
  );
  for (const each of [first, second]) await each.said(({ type }) => type === "ready");
  const { read } = await reader();
  await failure(openStore(target), "LOCKED");
  await failure(backup(target, repository), "LOCKED");
  await model.advance();
  await guard.sync();
  await first.at(model.position);
  expect(await read()).toEqual(model.contents.notes);

  remote.isDown = true;
  await model.advance();
  await guard.close();
  await backup(model.store, repository);
  await prune(repository, { keepLast: 1 });
  remote.isDown = false;
  await first.at(model.position);
  expect(await read()).toEqual(model.contents.notes);

  await model.store.loadUnlogged("bulk", [{ key: "k", value: "v" }]);
  const end = await backup(model.store, repository);
  model.states.push({ position: end.position, contents: { ...model.contents, bulk: { k: "v" } } });
  await first.at(end.position);
  // The backup's log can arrive before its copy counts, and the data set is recovery-pending until then.
  await vi.waitFor(() => model.expectAt(target), { timeout: 60_000 });

  await first.stop();
  const promoted = await model.branch(path("copy"));
  await promoted.advance();
  guard = await guarding(promoted);
  await promoted.advance();
  await guard.sync();
  expect(await read()).toEqual(promoted.contents.notes);
  await second.at(promoted.position);
  await promoted.expectAt(path("second"));
});

test("a watch on a copy does not miss a refresh in silence", async () => {
  const { model, repository, refresh, reader } = await withCopy();
  await backup(model.store, repository);
  await refresh();
  const { store, read } = await reader();
  const ended = failure(store.watch()[Symbol.asyncIterator]().next(), "RETIRED");
  await read();
  await model.advance();
  await backup(model.store, repository);
  await refresh();
  await ended;
});

test("options that do not go together are refused", async () => {
  const { repository, target } = await withCopy();
  for (const options of [
    { follow: true, position: 1 },
    { refresh: true, replace: true },
    { refresh: true, dataSets: ["notes"] },
    { discardChanges: true },
    { refresh: true, pollEvery: "1s" },
    { follow: true, pollEvery: "soon" },
  ])
    await failure(restore(repository, target, options), "INVALID_ARGUMENT");
  await failure(restore(repository, target, { follow: true }), "REPOSITORY_NOT_FOUND");
  expect(await restore(repository, target, { refresh: true, ifBackedUp: true })).toMatchObject({
    outcome: "skipped",
  });
});
