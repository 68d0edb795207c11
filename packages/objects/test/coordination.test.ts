import { expect, test, vi } from "vitest";
import { ObjectCoordinator, ObjectLogSink } from "../dist/index.js";
import { fakeTime, gate, place } from "./place.ts";

const holders = async (coordinator, options) =>
  (await coordinator.holders(options)).map(({ name, info }) => `${name}=${info}`);

function setUp() {
  const here = place();
  return {
    ...here,
    pass: fakeTime(),
    open: (rule) => new ObjectCoordinator(here.vault(rule, { timeoutMs: 3_600_000 })),
  };
}

test("a lease lasts while its holder lives, in few objects, and lapses when it dies", async () => {
  const { open, pass, names } = setUp();
  let dead = false;
  await open(() => (dead ? { kind: "fail", error: "final" } : undefined)).acquire("a", "x");
  await pass(300_000);
  expect(await open().acquire("a", "y")).toBeUndefined();
  expect(await names("")).toHaveLength(2);
  dead = true;
  await pass(31_000);
  expect(await open().acquire("a", "y")).toBeDefined();
});

test("a whileWorking lease lapses in silence, and comes back with a turn", async () => {
  const { open, pass } = setUp();
  const calls = [];
  const worker = open((call) => void calls.push(call));
  await worker.acquire("a", "x", { whileWorking: true });
  await worker.takeTurn();
  await pass(15_000);
  calls.length = 0;
  await pass(300_000);
  expect(calls).toEqual([]);
  expect(await holders(open())).toEqual([]);
  await worker.takeTurn();
  await pass(1000);
  expect(await holders(open())).toEqual(["a=x"]);
});

test("a holder that looks while it renews still holds, and can release", async () => {
  const { vault } = place();
  const inner = vault();
  const { driver } = inner.objects;
  let looking = false;
  const { create } = driver.objects;
  driver.objects.create = async (...args) => {
    const outcome = await create(...args);
    if (looking) await holder.holders();
    return outcome;
  };
  const holder = new ObjectCoordinator(inner);
  const lease = await holder.acquire("a", "1");
  looking = true;
  for (const info of ["2", "3"]) await lease.announce(info);
  expect(await holders(holder)).toEqual(["a=3"]);
  await lease.release();
  expect(await holders(holder)).toEqual([]);
});

test("a taker that stalls until its serial was used and deleted does not get the lease", async () => {
  const { open, pass } = setUp();
  const { rule, reached, release } = gate("create", "log/leases/");
  const stalled = open(rule).acquire("a", "late");
  await reached;
  await open().acquire("a", "prompt");
  await pass(60_000);
  release();
  expect(await stalled).toBeUndefined();
  expect(await holders(open())).toEqual(["a=prompt"]);
});

test.each([-1, 1])(
  "a lease from a clock %i hour off is doubtful until it is seen to stand still",
  async (hours) => {
    const { open, pass } = setUp();
    let dead = false;
    await open(() => (dead ? { kind: "fail", error: "final" } : undefined)).acquire("a", "x");
    await (await open().acquire("released", "x")).release();
    dead = true;
    vi.setSystemTime(Date.now() - hours * 3_600_000);
    const watcher = open();
    expect(await holders(watcher)).toEqual([]);
    expect(await holders(watcher, { doubtful: true })).toEqual(["a=x"]);
    await pass(31_000);
    expect(await holders(watcher, { doubtful: true })).toEqual([]);
  },
);

test("a burst of passing hints costs few writes, and the last one arrives", async () => {
  const { open, pass } = setUp();
  let writes = 0;
  const poster = open(({ method }) => void (method === "create" && writes++));
  for (let count = 1; count <= 100; count++) {
    await poster.post("a", `${count}`);
    await pass(10);
  }
  await poster.close();
  expect(writes).toBeLessThanOrEqual(3);
  expect(await open().peek("a")).toBe("100");
});

test("a listing that overlaps a retirement still shows the floor from before it", async () => {
  const { vault, objects } = place();
  const active = new ObjectLogSink(vault());
  for (let base = 1; base <= 40; base++) await active.retire(base);
  expect((await objects.list("log/floor/")).length).toBeLessThan(20);

  // As a server that reads a folder's names first, and then skips those that have gone.
  const slow = vault();
  const { list } = slow.objects.driver.objects;
  slow.objects.driver.objects.list = async function* (prefix, options) {
    const found = [];
    for await (const info of list(prefix, options)) found.push(info);
    await active.retire(41);
    for (const info of found) if (await objects.sizeOf(info.name)) yield info;
  };
  expect(await new ObjectLogSink(slow).floor()).toBe(40);
});
