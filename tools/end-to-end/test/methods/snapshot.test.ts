import { mkdirSync, readdirSync } from "node:fs";
import { list, verify } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { describe, expect, test } from "vitest";
import { seededBytes } from "../../../../packages/driver-kit/src/seeded.ts";
import { openFilesOf } from "../../harness/open-files.js";
import { scratch } from "../../harness/scratch.js";
import { startHalted } from "./jobs.js";
import { storedAt } from "./stored.js";
import { atStep, failure, KINDS, keyOf, placesOf, recordsOf, World } from "./world.js";

const SNAPSHOT = { mode: "snapshot" };
/** 64 KiB that do not compress. Sixteen of these fill one short read. */
const large = (seed) => (index) => seededBytes(`${seed} ${index}`, 32 * 1024).toString("hex");

describe.each(KINDS)("a snapshot of a store in %s", (kind) => {
  test("is exact at time zero whatever storage does meanwhile, and needs no log", async () => {
    const world = await World.open(placesOf(kind));
    await world.write("early", recordsOf(3));
    await world.backUp();
    await world.write("set", recordsOf(50, large("old")));
    const zero = await world.write("late", recordsOf(3));
    let round = 0;
    const result = await world.backUp({
      ...SNAPSHOT,
      async onProgress({ step }) {
        if (step !== "copy" || ++round > 4) return;
        // On both sides of the copy's cursor: updates, deletions, inserts, and second changes.
        await world.write("set", {
          [keyOf(round)]: "behind",
          [keyOf(49)]: `again ${round}`,
          [keyOf(40 + round)]: undefined,
          [`${keyOf(30 + round)}+`]: "new",
          [keyOf(50 + round)]: "new at the end",
        });
        await world.write("late", { [keyOf(round % 3)]: undefined });
        await world.reopen();
      },
    });
    expect(round).toBeGreaterThan(4);
    expect(result).toMatchObject({ position: zero + 1, recoveryTime: { position: zero + 1 } });
    await verify(world.repository);
    await world.lose("archive/");
    expect(await world.expectRestore(result.position, {})).toMatchObject({ commits: 0 });
  });

  test("keeps a data set that is dropped or loaded before its turn, and frees it afterwards", async () => {
    const world = await World.open(placesOf(kind));
    for (const name of ["dropped", "loaded", "kept"]) await world.write(name, recordsOf(5));
    const ids = (await storedAt((await world.reopen()).location)).ids;
    const result = await world.backUp({
      ...SNAPSHOT,
      onProgress: atStep("control-record", async () => {
        await world.write("dropped", { [keyOf(1)]: "changed first" });
        await world.drop("dropped");
        await world.write("dropped", { same: "name" });
        await world.load("loaded", { other: "records" });
        await world.reopen();
        expect((await storedAt(world.location)).ids).toEqual(expect.arrayContaining(ids));
      }),
    });
    await world.expectRestore(result.position, {});
    expect((await storedAt(world.location)).ids.filter((id) => ids.includes(id))).toEqual([ids[2]]);
  });
});

test("a sidefile that would pass its bound fails the backup, and nothing is published", async () => {
  const world = await World.open(placesOf("folder"));
  await world.write("set", recordsOf(40, large("old")));
  const backUp = (seed, scratchBytes) =>
    world.backUp({
      ...SNAPSHOT,
      scratchBytes,
      onProgress: atStep("control-record", async () => {
        await world.write("set", recordsOf(40, large(seed)));
        await world.reopen();
      }),
    });
  const error = await failure(backUp("new", 2 ** 20), "LIMIT_EXCEEDED");
  expect(error.hint).toContain("scratchBytes");
  expect((await list(world.repository)).backups).toEqual([]);
  await world.expectRestore((await backUp("newer", 8 * 2 ** 20)).position, {});
});

test("a sidefile spills to a file that a kill leaves nothing of", async () => {
  const path = scratch();
  const world = await World.open(placesOf("folder"), local(path("repository")));
  await world.write("set", recordsOf(40, large("old")));
  await world.write("dropped", recordsOf(3));
  mkdirSync(path("tmp"));
  const input = { store: world.location.location, repository: path("repository") };
  const job = await startHalted(
    { job: "backup", ...input, options: SNAPSHOT, halts: ["control-record", "copy"] },
    { TMPDIR: path("tmp") },
  );
  await world.write("set", recordsOf(40, large("new")));
  await world.drop("dropped");
  await world.reopen();
  await job.next();
  if (process.platform === "linux") {
    expect(openFilesOf(job.pid).filter((name) => name.startsWith(path("tmp")))).toHaveLength(1);
  }
  await job.kill();
  expect(readdirSync(path("tmp"))).toEqual([]);

  expect((await storedAt(world.location)).ids).toHaveLength(2);
  await world.write("set", { after: "the kill" });
  expect((await storedAt((await world.reopen()).location)).ids).toHaveLength(1);
  await world.expectRestore((await world.backUp(SNAPSHOT)).position, {});
});

test("a rate limit paces the copy, and a signal ends the wait", async () => {
  const world = await World.open(placesOf("memory"));
  await world.write("set", recordsOf(40, large("old")));
  const rateLimit = 8 * 2 ** 20;
  const reports = [];
  const { position } = await world.backUp({
    ...SNAPSHOT,
    rateLimit,
    onProgress: ({ step, bytes }) => step === "copy" && reports.push([performance.now(), bytes]),
  });
  // Only a lower bound, which no load can break. It may run one read and 100 ms ahead.
  const [[started], [ended], [, bytes]] = [reports[0], reports.at(-1), reports.at(-2)];
  expect(bytes).toBeGreaterThanOrEqual(2 * 2 ** 20);
  expect(ended - started).toBeGreaterThan((bytes / rateLimit) * 1000 - 110);
  await world.expectRestore(position, {});

  const stop = new AbortController();
  const onProgress = ({ bytes }) => bytes > 0 && void setTimeout(() => stop.abort());
  await failure(world.backUp({ rateLimit: 1, signal: stop.signal, onProgress }), "ABORTED");
});
