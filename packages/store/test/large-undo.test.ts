import { SIZES } from "@stillopen/core/internal";
import { local } from "@stillopen/driver-local";
import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { Disk, ioError } from "./disk.js";
import { all, gate, open, refusal, scratch } from "./stores.js";

beforeEach(() => {
  const standard = { ...SIZES };
  Object.assign(SIZES, {
    pieceBytes: 1500,
    undoMemoryBytes: 2000,
    undoStepBytes: 1500,
    scratchMemoryBytes: 20_000,
  });
  return () => void Object.assign(SIZES, standard);
});

const RECORDS = Array.from({ length: 200 }, (_, n) => ({ key: 2 * n, value: `value ${n}` }));
const sorted = (records) => records.toSorted((a, b) => a.key - b.key);

/** A store whose records have all been cleared. `hooks` stand in front of its log and storage. */
async function cleared(wrap = (driver) => driver) {
  const [path, hooks] = [scratch()("store"), {}];
  const handle = await open(wrap(new Disk(path).driver(hooks)));
  await handle.store.transaction((tx) => {
    for (const { key, value } of RECORDS) tx.put(handle.set, key, value);
  });
  return { ...handle, path, hooks, clear: (await handle.set.clear()).position };
}

/** The same, where `meanwhile` runs once as the undo stores its first piece. */
async function clearedWith(meanwhile) {
  let other: unknown;
  const handle = await cleared((driver) => ({
    ...driver,
    objects: new Proxy(driver.objects, {
      get: (objects, name) =>
        name === "create"
          ? async (...args) => {
              const due = args[0].includes("-piece-") && other;
              if (due) other = undefined;
              if (due) await meanwhile(due);
              return objects.create(...args);
            }
          : objects[name]?.bind?.(objects),
    }),
  }));
  other = await open(handle.path);
  return handle;
}

/** Lets storage take so many more batches that hold a part of an undo, and fails all after those. */
function stopWriteBack(hooks, steps) {
  const stopped = gate();
  let left = steps;
  hooks.apply = (proceed, { note }) => {
    if (!Buffer.from(note).includes("undoing") || left-- > 0) return proceed();
    hooks.apply = () => Promise.reject(ioError());
    stopped.open();
    return Promise.reject(ioError());
  };
  return stopped.opened;
}

test("every read sees all of it while storage has only a part, and the next updater finishes it", async () => {
  const { store, set, path, hooks, clear } = await cleared();
  const early = await open(path, { readOnly: true });
  await set.put(7, "new since");
  const stopped = stopWriteBack(hooks, 2);
  expect(await store.undo(clear)).toMatchObject({ count: 200, records: { length: 200 } });
  await stopped;
  await Promise.all([set.put(10, "changed after"), set.delete(12), set.clear({ start: 390 })]);
  const expected = sorted([
    ...RECORDS.filter(({ key }) => key !== 10 && key !== 12 && key < 390),
    { key: 7, value: "new since" },
    { key: 10, value: "changed after" },
  ]);

  for (const reader of [{ set }, early, await open(path, { readOnly: true })]) {
    expect(await all(reader.set.scan())).toEqual(expected);
    const bound = fc.integer({ min: -2, max: 402 });
    const agrees = async (start, end, reverse, limit) => {
      const within = expected.filter(({ key }) => key >= start && key < end);
      expect(await all(reader.set.scan({ start, end, reverse, limit }))).toEqual(
        (reverse ? within.reverse() : within).slice(0, limit),
      );
      expect(await reader.set.get(start)).toBe(expected.find(({ key }) => key === start)?.value);
    };
    const ranges = fc.asyncProperty(bound, bound, fc.boolean(), fc.nat(250), agrees);
    await fc.assert(ranges, { seed: 1, numRuns: 25 });
  }
  await store.close().catch(() => {});
  const next = await open(path);
  await next.store.hold(() => {});
  const session = await next.store.openSession("watch");
  await session.health.scrub(undefined).finally(() => session.close());
  expect(await all(next.set.scan())).toEqual(expected);
});

test("a scrub that meets a half-written one finishes it, and finds no damage", async () => {
  const { store, path, hooks, clear } = await cleared();
  const stopped = stopWriteBack(hooks, 1);
  await store.undo(clear);
  await stopped;
  const session = await (await open(local(path), { readOnly: true })).store.openSession("watch");
  await expect(
    session.health.scrub(undefined).finally(() => session.close()),
  ).resolves.toBeUndefined();
  hooks.apply = undefined;
});

test("it takes in nothing that others commit to its range meanwhile, and can be undone in turn", async () => {
  const { store, set, clear } = await clearedWith((other) => other.set.put(101, "between"));
  const { position } = await store.undo(clear);
  const between = { key: 101, value: "between" };
  expect(await all(set.scan())).toEqual(sorted([...RECORDS, between]));
  expect((await all(store.history("set", 398))).at(-1)).toMatchObject({
    position,
    action: "put",
    after: "value 199",
  });
  expect((await store.undo(position)).count).toBe(200);
  expect([await all(set.scan()), await set.count()]).toEqual([[between], 1]);
});

test("a change to one of its records, before or meanwhile, refuses all of it", async () => {
  const { store, set, clear } = await clearedWith((other) => other.set.put(0, "meanwhile"));
  for (const _ of ["meanwhile", "before"]) {
    const { details } = await refusal(() => store.undo(clear), "CONFLICT");
    expect(details.records).toMatchObject([{ dataSet: "set", key: 0 }]);
    expect(await all(set.keys())).toEqual([0]);
  }
});

test("a transaction that read one of its records runs again", async () => {
  const { store, set, clear } = await cleared();
  const [read, undone] = [gate(), gate()];
  const copying = store.transaction(async (tx) => {
    const found = await tx.get(set, 4);
    read.open();
    await undone.opened;
    tx.put(set, "copy", found ?? "gone");
  });
  await read.opened;
  await store.undo(clear);
  undone.open();
  await copying;
  expect(await set.get("copy")).toBe("value 2");
});

test("a handle whose spilled buffer still has the clear sees the records come back", async () => {
  SIZES.bufferOverflowBytes = 3000;
  const { store, set, path, hooks } = await cleared();
  const reader = await open(path, { readOnly: true });
  const { value: clear } = await store.hold(async () => {
    await store.transaction((tx) => {
      for (const { key, value } of RECORDS) tx.put(set, key, value);
    });
    await reader.set.get(0);
    const { position } = await set.clear();
    for (const key of ["a", "b", "c", "d"]) await set.put(key, "x".repeat(2000));
    await reader.set.get(0);
    return position;
  });
  const stopped = stopWriteBack(hooks, 0);
  await store.undo(clear);
  await stopped;
  expect(await all(reader.set.scan({ end: "a" }))).toEqual(RECORDS);
  hooks.apply = undefined;
});
