import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { backup, list, restore, verify } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openSpec } from "../../harness/locations.js";
import { closing } from "../../harness/scratch.js";
import { failure, scene } from "./scene.js";

const name = fc.constantFrom("a", "b", "notes");
const changes = fc.dictionary(
  fc.constantFrom("", "k", "kk", "z"),
  fc.option(fc.nat(99), { nil: undefined, freq: 3 }),
  { minKeys: 1 },
);
const operation = fc.oneof(
  { weight: 4, arbitrary: fc.record({ type: fc.constant("write"), name, changes }) },
  { weight: 3, arbitrary: fc.record({ type: fc.constantFrom("drop", "recreate"), name }) },
  { weight: 3, arbitrary: fc.record({ type: fc.constant("write back") }) },
);
const operations = fc.array(operation, { minLength: 1, maxLength: 3 });
const round = fc.record({
  before: operations,
  /** One list for each of the backup's first steps, through its reads. */
  during: fc.array(operations, { minLength: 4, maxLength: 5 }),
  mode: fc.constantFrom("fuzzy", "fuzzy", "exclusive", "sharp"),
});

async function perform(model, list = []) {
  for (const { type, name, changes } of list) {
    if (type === "write") await model.write(name, changes);
    else if (type === "write back") await model.reopen();
    else if (model.contents[name]) await model.drop(name);
    if (type === "recreate") await model.create(name);
  }
}

async function checkRounds(rounds) {
  const { model, repository, expectRestore, ranges } = await scene();
  await model.write("a", { k: 0, z: 0 });
  await model.write("b", { k: 0, z: 0 });
  const ends = [];
  for (const [index, { before, during, mode }] of rounds.entries()) {
    model.spec.exclusive = mode === "exclusive";
    await model.reopen();
    if (index === 1) await model.wearOutLog();
    await perform(model, before);
    const ahead = [...during];
    const onProgress = ({ step }) =>
      step === "recovery-time" || step === "copy" ? perform(model, ahead.shift()) : undefined;
    if (mode === "sharp") await model.store.close();
    const options = mode === "sharp" ? { mode } : { onProgress };
    ends.push((await backup(model.location, repository, options)).position);
  }
  await model.store.close();
  expect(await model.logStart()).toBeGreaterThan(ends[0]);

  expect(await ranges()).toEqual([[ends[0], ends.at(-1)]]);
  expect(await verify(repository)).toMatchObject({ backups: rounds.length });
  for (let position = ends[0]; position <= ends.at(-1); position++) {
    await expectRestore(position, { position });
  }
  for (const { id } of (await list(repository)).backups) {
    await expectRestore(ends.at(-1), { backup: id, position: ends.at(-1) }, { to: id });
  }
}

test("every position after the first backup restores, whatever happens to data sets", async () => {
  const property = fc.asyncProperty(fc.array(round, { minLength: 3, maxLength: 3 }), checkRounds);
  await fc.assert(property, { seed: 2, numRuns: 5, endOnFailure: true });
});

test("records that change on both sides of the copy's place come out right", async () => {
  const { model, repository, expectRestore } = await scene();
  const keys = Array.from({ length: 40 }, (_, index) => `key-${100 + index}`);
  const big = (text) => text.padEnd(100_000, ".");
  await model.write("big", Object.fromEntries(keys.map((key) => [key, big(key)])));
  let reads = 0;
  const { position } = await backup(model.location, repository, {
    async onProgress({ step }) {
      if (step !== "copy") return;
      const changes = keys.map((key, index) => [
        [key, key, `${key}-${reads}`][index % 3],
        index % 3 === 0 && reads % 2 ? undefined : big(`read ${reads}`),
      ]);
      await model.write("big", Object.fromEntries(changes.filter((_, index) => index % 4 === 0)));
      if (reads++ % 2) await model.reopen();
    },
  });
  expect(reads).toBeGreaterThan(5);
  expect(await verify(repository)).toMatchObject({ backups: 1 });
  await expectRestore(position, {}, { to: "restored" });
});

test("a position within a group commit restores, and can be built on", async () => {
  const { path, model, repository } = await scene();
  await backup(model.store, repository);
  const group = await model.store.dataSet("group");
  const commits = await Promise.all(
    [0, 1, 2, 3, 4, 5].map((key) => model.store.transaction((tx) => tx.put(group, key, key))),
  );
  await backup(model.store, repository);
  for (const { position } of commits) {
    await restore(repository, local(path(`at-${position}`)), { position });
    const store = closing(await openSpec({ data: path(`at-${position}`) }));
    const [restored, keys] = [await store.dataSet("group"), []];
    for await (const { key } of restored.scan()) keys.push(key);
    expect(keys).toEqual(commits.flatMap((each, key) => (each.position <= position ? [key] : [])));
    const next = await store.transaction((tx) => tx.put(restored, "next", 1));
    expect(next.position).toBe(position + 1);
  }
});

test("a time restores the last commit that is no later", async () => {
  const { model, repository, expectRestore } = await scene();
  const commits = [];
  for (let backups = 0; backups < 3; backups++) {
    await backup(model.store, repository);
    for (let count = 0; count < 2; count++) {
      await sleep(3);
      commits.push(await model.advance(1));
      await sleep(3);
    }
  }
  const last = await backup(model.store, repository);
  for (const { position, time } of commits) {
    expect(await expectRestore(position, { at: time })).toMatchObject({ time });
    await expectRestore(position - 1, { at: new Date(time - 1) });
    await expectRestore(position, { at: new Date(time + 1).toISOString() });
  }
  const [{ until }] = (await list(repository)).timelines[0].ranges;
  await expectRestore(last.position, { at: until });
});

test("a target out of range names the range, and creates nothing", async () => {
  const { path, model, repository, expectRestore } = await scene();
  const first = await backup(model.store, repository);
  await model.advance();
  const last = await backup(model.store, repository);
  await model.advance();
  const refused = (options) =>
    failure(restore(repository, local(path("new")), options), "OUT_OF_RANGE");

  for (const position of [0, first.position - 1, last.position + 1]) {
    const { message } = await refused({ position });
    expect(message).toContain(`${first.position} to ${last.position}`);
  }
  const [{ until }] = (await list(repository)).timelines[0].ranges;
  for (const at of [first.time - 1, until + 1]) {
    const { message } = await refused({ at });
    expect(message).toContain(new Date(first.time).toISOString());
    expect(message).toContain(new Date(until).toISOString());
  }
  expect((await refused({ timeline: "0123456789abcdef" })).hint).toContain(first.timeline);
  expect((await refused({ backup: last.id, position: first.position })).hint).toContain(first.id);
  expect(existsSync(path("new"))).toBe(false);
  await expectRestore(last.position);
});

test("a store with no commit, and one with only empty data sets, restore", async () => {
  const { path, model, repository, expectRestore } = await scene();
  const empty = await model.branch(path("empty"), 0);
  await empty.store.close();
  await backup(empty.location, repository, { mode: "sharp" });
  await expectRestore(0, {}, { like: empty });
  await (await empty.reopen()).create("nothing");
  const { position } = await backup(empty.store, repository);
  await expectRestore(position, {}, { like: empty });
  await expectRestore(0, { position: 0 }, { like: empty });
});
