import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { backup, restore } from "@stillopen/backup";
import { frameAt, readTieUps, TieUps } from "@stillopen/core/internal";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { Bank } from "../../harness/bank.js";
import { openSpec } from "../../harness/locations.js";
import { closing } from "../../harness/scratch.js";
import { Model } from "./model.js";
import { failure, filesIn, fingerprint, scene } from "./scene.js";

const apart = (path) => ({ logs: path("logs") });
const segmentsIn = (path) =>
  filesIn(path("logs", "log", "segments")).map((name) => path("logs", "log", "segments", name));

function framesOf(file) {
  const [bytes, frames] = [readFileSync(file), []];
  for (let offset = 0; offset < bytes.length; offset += frames.at(-1).bytes.length) {
    frames.push({ ...frameAt(bytes, offset), offset });
  }
  return frames;
}

test.each([
  ["a log each", { logGroup: false }],
  ["one shared log", {}],
])("with %s, losing the data volume under killed updaters loses no commit", async (_, options) => {
  const { path, repository } = await scene();
  const bank = await Bank.create(
    { data: path("bank"), ...apart(path), ...options },
    path("diaries"),
  );
  const tellers = await bank.startTellers(3);
  await bank.progress(20);
  const archived = await backup(local(path("bank")), repository, { logs: local(path("logs")) });
  await bank.progress(60);
  await Promise.all(tellers.map((teller) => teller.kill()));
  rmSync(path("bank"), { recursive: true });
  const before = fingerprint(path("logs"));

  const survivingLogs = local(path("logs"));
  const target = { survivingLogs, logs: local(path("new-logs")) };
  const { position, survivingCommits } = await restore(repository, local(path("bank")), target);
  expect(survivingCommits).toBe(position - archived.position);
  await bank.expectAt({ data: path("bank"), logs: path("new-logs") });
  await restore(repository, local(path("earlier")), { survivingLogs, position: position - 20 });
  await bank.expectAt({ data: path("earlier") }, position - 20);
  expect(fingerprint(path("logs"))).toEqual(before);
});

test.each([
  ["a log each", {}],
  ["one shared log", { logGroup: "all" }],
])("with %s, two updaters may use one token for different data sets", async (_, options) => {
  const { path, model, repository, expectRestore } = await scene((path) => ({
    ...apart(path),
    ...options,
  }));
  await model.create("other");
  const second = closing(await openSpec(model.spec));
  let serial = 0;
  const takeTurns = async () => {
    for (let turn = 0; turn < 2; turn++) {
      await model.write("notes", { same: ++serial });
      await model.write("other", { same: ++serial }, second);
    }
  };
  await takeTurns();
  const first = await backup(model.store, repository);
  await takeTurns();
  await backup(model.store, repository);
  await takeTurns();

  const [tieUps, meanings] = [new TieUps(), new Set()];
  for (const frame of segmentsIn(path).flatMap(framesOf)) {
    const { updater } = readTieUps(frame, tieUps);
    if (frame.first > model.position - 2)
      meanings.add(tieUps.of(updater).dataSetOf(0, frame.first));
  }
  expect(meanings.size).toBe(2);
  for (let position = first.position; position <= model.position; position++) {
    await expectRestore(position, { position, survivingLogs: local(path("logs")) });
  }
});

test("a time or a position in the surviving logs is a target; one past them is not", async () => {
  const { path, model, repository, expectRestore } = await scene(apart);
  const first = await backup(model.store, repository);
  const wanted = await model.advance();
  await expect.poll(Date.now).toBeGreaterThan(wanted.time);
  await model.advance();
  const survivingLogs = local(path("logs"));
  const refused = (goal) =>
    failure(restore(repository, local(path("new")), { survivingLogs, ...goal }), "OUT_OF_RANGE");
  const { message } = await refused({ position: model.position + 1 });
  expect(message).toContain(`${first.position} to ${model.position}`);
  await refused({ at: Date.now() + 3_600_000 });
  await refused({ at: first.time - 1 });
  await expectRestore(wanted.position, { survivingLogs, at: wanted.time });
});

test("logs of another store, of a forked copy, or of none are refused", async () => {
  const { path, model, repository, expectRestore } = await scene();
  await model.store.close();
  cpSync(path("store"), path("copy"), { recursive: true });
  await (await model.branch(path("copy"))).advance(9);
  await (await Model.open(path("stranger"))).advance(9);
  await backup((await model.reopen()).store, repository);
  await model.advance();

  const from = (name) =>
    restore(repository, local(path("new")), { survivingLogs: local(path(name)) });
  await failure(from("stranger"), "FOREIGN_HISTORY");
  await failure(from("copy"), "FOREIGN_HISTORY");
  await failure(from("mistyped"), "STORE_NOT_FOUND");
  await expectRestore(model.position, { survivingLogs: model.location }, { to: "new" });
});

test("the surviving logs cannot be the new store's logs", async () => {
  const { path, model, repository, expectRestore } = await scene(apart);
  await backup(model.store, repository);
  await model.advance();
  await model.store.close();
  rmSync(path("store"), { recursive: true });
  const logs = local(path("logs"));
  await failure(restore(repository, model.location, { survivingLogs: logs, logs }), "NOT_EMPTY");
  await expectRestore(model.position, { survivingLogs: logs }, { to: "store" });
});

/** Each harms the second updater's log, and gives the last position that is still good. */
const LOSSES = {
  "a hole"(file) {
    const [bytes, { offset, first }] = [readFileSync(file), framesOf(file)[1]];
    bytes[offset + 60] ^= 1;
    writeFileSync(file, bytes);
    return first - 1;
  },
  "a cut tail"(file) {
    const { offset, first } = framesOf(file).at(-1);
    writeFileSync(file, readFileSync(file).subarray(0, offset));
    return first - 1;
  },
  "one updater's log gone"(file) {
    const [{ first }] = framesOf(file);
    rmSync(file);
    return first - 1;
  },
};

test.each(Object.keys(LOSSES))("%s is damage, with a last good position", async (kind) => {
  const { path, model, repository, expectRestore } = await scene(apart);
  await backup(model.store, repository);
  await model.advance(2);
  const known = segmentsIn(path);
  const second = await openSpec({ ...model.spec, logGroup: false });
  await model.advance(3, second);
  await Promise.all([second.close(), model.store.close()]);
  rmSync(path("store"), { recursive: true });
  const good = LOSSES[kind](segmentsIn(path).find((file) => !known.includes(file)));

  const survivingLogs = local(path("logs"));
  for (const goal of [{}, { at: Date.now() }, { position: good + 1 }]) {
    const call = restore(repository, local(path("new")), { survivingLogs, ...goal });
    expect((await failure(call, "DAMAGED")).details).toMatchObject({ lastGoodPosition: good });
  }
  await expectRestore(good, { survivingLogs, position: good });
});

test("logs that do not join the archive are damage, not a shorter restore", async () => {
  const { path, model, repository, expectRestore } = await scene(apart);
  const { position } = await backup(model.store, repository, { attach: false });
  await model.wearOutLog();
  const survivingLogs = local(path("logs"));
  const error = await failure(
    restore(repository, local(path("new")), { survivingLogs }),
    "DAMAGED",
  );
  expect(error.details).toMatchObject({ lastGoodPosition: position });
  await expectRestore(position, { survivingLogs, position });
});
