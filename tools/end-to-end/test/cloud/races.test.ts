// Position 1 creates the data set, so the first increment is at position 2.
import { randomFaults } from "@stillopen/driver-kit";
import { describe, expect, test } from "vitest";
import { BATCHES, batchAt, bucket, closeLater, fails, fakeTime, gate, once } from "./bucket.ts";

const inTurn =
  (...rules) =>
  async (call) => {
    for (const rule of rules) {
      const fault = await rule(call);
      if (fault) return fault;
    }
  };
const loseReply = () => once("create", BATCHES, { kind: "lose-reply" });

describe("a lost reply", () => {
  test("commits once", async () => {
    const { open, contents } = bucket();
    const writer = await open();
    writer.rule = loseReply();
    expect(await writer.increment()).toMatchObject({ value: 1, position: 2 });
    expect(await contents()).toEqual({ count: 1 });
  });

  test("whose batch is retired before the retry is unknown, and does not run again", async () => {
    const { open, moveOn, contents } = bucket();
    const [writer, retry] = [await open(), gate("create", BATCHES)];
    writer.rule = inTurn(loseReply(), retry.rule);
    const outcome = writer.increment();
    await retry.reached;
    await moveOn(3);
    retry.release();
    await fails(outcome, "COMMIT_UNKNOWN");
    expect(await contents()).toEqual({ count: 4 });
  });

  test("whose batch is retired before it is read back is unknown, and does not run again", async () => {
    const { open, moveOn, contents } = bucket();
    const [writer, readBack, lose] = [await open(), gate("read", BATCHES), loseReply()];
    writer.rule = (call) => {
      const fault = lose(call);
      if (fault) writer.rule = readBack.rule;
      return fault;
    };
    const outcome = writer.increment();
    await readBack.reached;
    await moveOn(3);
    readBack.release();
    await fails(outcome, "COMMIT_UNKNOWN");
    expect(await contents()).toEqual({ count: 4 });
  });

  test("whose batch reads back garbled is unknown, and does not run again", async () => {
    const { open, contents } = bucket();
    const writer = await open();
    writer.rule = once("create", BATCHES, () => {
      writer.rule = once("read", BATCHES, { kind: "flip-byte" });
      return { kind: "lose-reply" };
    });
    await fails(writer.increment(), "COMMIT_UNKNOWN");
    expect(await contents()).toEqual({ count: 1 });
  });
});

describe("a writer that stalls", () => {
  async function stalled() {
    const place = bucket();
    const [writer, write] = [await place.open(), gate("create", BATCHES)];
    writer.rule = write.rule;
    const outcome = writer.increment();
    await write.reached;
    return { ...place, writer, outcome, release: write.release };
  }

  test("holds up nobody, loses the race, and runs again", async () => {
    const { open, outcome, release } = await stalled();
    await (await open()).increment();
    release();
    expect(await outcome).toMatchObject({ value: 2, position: 3 });
  });

  test("until its number is retired is not acknowledged, and its batch never counts", async () => {
    const { writer, outcome, release, moveOn, names, contents } = await stalled();
    await moveOn(3);
    expect(await names(BATCHES)).toEqual([batchAt(4)]);
    release();
    await fails(outcome, "COMMIT_UNKNOWN");
    expect(await names(BATCHES)).toEqual([batchAt(2), batchAt(4)]);
    expect(await contents()).toEqual({ count: 3 });
    expect(await writer.increment()).toMatchObject({ value: 4, position: 5 });
    await closeLater(writer.store);
    expect(await names(BATCHES)).toEqual([batchAt(5)]);
  });

  test("leaves a zombie batch that a sleeping reader does not believe, though it chains", async () => {
    const { open, outcome, release, moveOn } = await stalled();
    const sleeper = await open({ readOnly: true });
    await moveOn(2);
    release();
    await fails(outcome, "COMMIT_UNKNOWN");
    expect(await sleeper.set.get("count")).toBe(2);
  });
});

describe("a write that lands after its writer gave up", () => {
  async function late() {
    const place = bucket();
    const writer = await place.open();
    const lateWrite = {};
    const until = new Promise((resolve) => Object.assign(lateWrite, { release: resolve }));
    const landed = new Promise((onLanded) => {
      writer.rule = once("create", BATCHES, { kind: "land-late", error: "final", until, onLanded });
    });
    await fails(writer.set.put("late", true), "COMMIT_UNKNOWN");
    async function land() {
      lateWrite.release();
      return (await landed).value;
    }
    return { ...place, writer, land };
  }

  test("counts if its number is still free", async () => {
    const { writer, land, contents } = await late();
    expect(await land()).toBe("created");
    expect(await writer.increment()).toMatchObject({ position: 3 });
    expect(await contents()).toEqual({ count: 1, late: true });
  });

  test("is not taken for its writer's next batch", async () => {
    const { writer, land, contents } = await late();
    writer.rule = once("create", BATCHES, async () => void (await land()));
    expect(await writer.increment()).toMatchObject({ position: 3 });
    expect(await contents()).toEqual({ count: 1, late: true });
  });

  test("does not count once its number is retired", async () => {
    const { writer, land, moveOn, contents } = await late();
    await moveOn(2);
    expect(await land()).toBe("created");
    expect(await writer.set.get("late")).toBeUndefined();
    expect(await contents()).toEqual({ count: 2 });
  });
});

test("a slow reader does not take a retired number for the end of the log", async () => {
  const { open, moveOn } = bucket();
  const [other, reader] = [await open(), await open({ readOnly: true })];
  const read = gate("read", BATCHES);
  await other.increment();
  reader.rule = read.rule;
  const outcome = reader.set.get("count");
  await read.reached;
  await moveOn(2);
  read.release();
  expect(await outcome).toBe(3);
});

test("an updater that slept through many retirements carries on from the watermark", async () => {
  const { open, moveOn } = bucket();
  const sleeper = await open();
  for (let round = 0; round < 20; round++) await moveOn(2);
  expect(await sleeper.increment()).toMatchObject({ value: 41, position: 42 });
});

test("a writer that is only a moment behind a write-back loses its race, and is not left in doubt", async () => {
  fakeTime();
  const { open } = bucket();
  const [writer, other, write] = [await open(), await open(), gate("create", BATCHES)];
  writer.rule = write.rule;
  const outcome = writer.increment();
  await write.reached;
  for (let count = 0; count < 3; count++) await other.increment();
  await other.store.close();
  write.release();
  expect(await outcome).toMatchObject({ value: 4 });
});

test("a read ends even if the log grows faster than it can be fetched", async () => {
  const { open } = bucket();
  const [writer, reader] = [await open(), await open({ readOnly: true })];
  await writer.increment();
  let commits = 1;
  reader.rule = async ({ method, name }) => {
    if (method !== "read" || !name.startsWith(BATCHES) || commits >= 100) return;
    commits += 2;
    await writer.increment();
    await writer.increment();
  };
  expect(await reader.set.get("count")).toBeGreaterThan(0);
  expect(commits).toBeLessThan(100);
});

test("no batch is deleted unless the floor was raised", async () => {
  const { open, names } = bucket();
  const writer = await open({}, once("create", "log/floor/0", { kind: "drop-write" }));
  await writer.increment();
  await closeLater(writer.store);
  expect(await names(BATCHES)).toEqual([batchAt(1), batchAt(2)]);
});

test("a floor that cannot be read is never taken for none", async () => {
  const writer = await bucket().open();
  writer.rule = once("create", BATCHES, () => {
    writer.rule = once("list", "log/floor/", { kind: "fail", error: "final" });
  });
  await fails(writer.increment(), "COMMIT_UNKNOWN");
});

test.each([1, 2, 3])(
  "updaters that come and go through random faults count exactly (seed %i)",
  async (seed) => {
    const { open, contents } = bucket();
    const kinds = ["fail", "lose-reply", "delay", "break-list", "land-late"];
    const [counts, unknown] = [[], []];
    async function work(number) {
      const rule = randomFaults({ seed: seed * 10 + number, rate: 0.04, kinds, maxDelayMs: 200 });
      for (let visit = 0; visit < 3; visit++) {
        const { store, increment } = await open({}, rule);
        for (let count = 0; count < 5; count++) {
          await increment().then(
            ({ value }) => counts.push(value),
            ({ code }) => unknown.push(code),
          );
        }
        await store.close();
      }
    }
    await Promise.all([1, 2, 3].map(work));
    const { count } = await contents();
    expect(unknown.filter((code) => code !== "COMMIT_UNKNOWN")).toEqual([]);
    expect(new Set(counts).size).toBe(counts.length);
    expect(counts.length).toBeGreaterThan(30);
    expect(count).toBeGreaterThanOrEqual(Math.max(...counts));
    expect(count).toBeLessThanOrEqual(counts.length + unknown.length);
  },
);

test("a hot counter starves no handle, not even a distant one", async () => {
  const { open, contents } = bucket();
  const handles = [];
  for (const ms of [2, 2, 2, 8]) handles.push(await open({}, () => ({ kind: "delay", ms })));
  const wins = handles.map(() => 0);
  // A handle that starved would throw CONFLICT, since the others never let up.
  await Promise.all(
    handles.map(async ({ increment }, index) => {
      while (Math.min(...wins) < 5) {
        await increment();
        wins[index]++;
      }
    }),
  );
  expect(await contents()).toEqual({ count: wins.reduce((sum, each) => sum + each) });
});
