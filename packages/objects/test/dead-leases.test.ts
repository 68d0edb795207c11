import { expect, test, vi } from "vitest";
import { ObjectCoordinator } from "../dist/index.js";
import { fakeTime, gate, place } from "./place.ts";

const WORKING = { whileWorking: true };
const holders = async (coordinator, options) =>
  (await coordinator.holders(options)).map(({ name, info }) => `${name}=${info}`).sort();

function setUp() {
  const here = place();
  const open = (rule) => new ObjectCoordinator(here.vault(rule, { timeoutMs: 3_600_000 }));
  /** Takes a lease, and is killed. */
  async function abandon(name, options) {
    let dead = false;
    const holder = open(() => (dead ? { kind: "fail", error: "final" } : undefined));
    await holder.acquire(name, "gone", options);
    dead = true;
  }
  return { ...here, pass: fakeTime(), open, abandon };
}

test("one newcomer clears the leases of updaters that left, and later ones read none of them", async () => {
  const { open, abandon, pass, names, traffic, resetTraffic } = setUp();
  for (let slot = 1; slot <= 30; slot++) await abandon(`updater-${slot}`, WORKING);
  await pass(31_000);
  await open().acquire("updater-1", "new", WORKING);
  expect((await names("")).length).toBeLessThanOrEqual(3);
  resetTraffic();
  expect(await holders(open())).toEqual(["updater-1=new"]);
  expect(traffic.reads).toHaveLength(1);
});

test("a wrong clock clears no backup's lease, but having watched it stand still does", async () => {
  const { open, abandon, pass, names } = setUp();
  await open().acquire("backup-1", "alive");
  await abandon("backup-2");
  vi.setSystemTime(Date.now() + 86_400_000);
  const updater = open();
  await updater.acquire("updater-1", "x", WORKING);
  expect(await holders(open(), { doubtful: true })).toEqual([
    "backup-1=alive",
    "backup-2=gone",
    "updater-1=x",
  ]);
  await pass(31_000);
  await updater.holders();
  expect(await names("log/leases/backup-2")).toEqual([]);
  expect(await holders(open())).toContain("backup-1=alive");
});

test("a handle that holds no lease clears none", async () => {
  const { open, abandon, pass, names } = setUp();
  await abandon("updater-1", WORKING);
  const [reader, before] = [open(), await names("")];
  await reader.holders();
  await pass(31_000);
  await reader.holders();
  expect(await names("")).toEqual(before);
});

test("those who knew a cleared lease see its next holder, and an idle holder gets its own back", async () => {
  const { open, pass, names } = setUp();
  const [watcher, ousted, idler] = [open(), open(), open()];
  const lease = await ousted.acquire("updater-2", "old", WORKING);
  for (const info of ["a", "b", "c"]) await lease.announce(info);
  await idler.acquire("updater-3", "idle", WORKING);
  await watcher.holders();
  await pass(60_000);
  await open().acquire("updater-1", "sweeper", WORKING);
  expect(await names("log/leases/updater-2")).toEqual([]);

  await open().acquire("updater-2", "new", WORKING);
  await Promise.all([ousted.takeTurn(), idler.takeTurn()]);
  await pass(1000);
  expect(await holders(watcher)).toEqual(["updater-1=sweeper", "updater-2=new", "updater-3=idle"]);
});

test("of two takers, one from before a clearing and one from after it, one gets the lease", async () => {
  const { open, abandon, pass } = setUp();
  await abandon("updater-2", WORKING);
  const busy = await open().acquire("updater-3", "0", WORKING);
  for (const info of "12345") await busy.announce(info);
  await pass(60_000);
  const [early, late] = [gate("create", "log/leases/"), gate("create", "log/leases/")];
  const first = open(early.rule).acquire("updater-2", "early", WORKING);
  await early.reached;
  await open().acquire("updater-1", "sweeper", WORKING);
  const second = open(late.rule).acquire("updater-2", "late", WORKING);
  await late.reached;
  early.release();
  expect(await first).toBeDefined();
  late.release();
  expect(await second).toBeUndefined();
  expect(await holders(open())).toContain("updater-2=early");
});
