import { expect, test, vi } from "vitest";
import { ObjectStorage } from "../dist/index.js";
import { fails, fakeTime, gate, once, place } from "./place.ts";
import { apply, keyOf } from "./records.ts";

const MINUTE_MS = 60_000;
const put = (storage, text) => apply(storage, [[1, Buffer.from(text)]]);
const get = async (snapshot) => `${await snapshot.get(keyOf(1))}`;

async function setUp() {
  const pass = fakeTime();
  const here = place();
  const open = (rule, retry) => new ObjectStorage(here.vault(rule, retry));
  const writer = open();
  await put(writer, "first");
  /** Two write-backs, each more than a grace period after the last. */
  async function moveOn() {
    for (const text of ["older", "latest"]) {
      await pass(1.1 * MINUTE_MS);
      expect(await put(writer, text)).toBe(true);
    }
  }
  async function expectTidy() {
    // The latest map, the one that it replaced, and a run for each.
    expect((await here.names("data/")).map((name) => name.split("/")[1])).toEqual([
      "maps",
      "maps",
      "runs",
      "runs",
    ]);
    expect(await get(await open().snapshot())).toBe("latest");
  }
  return { ...here, pass, open, writer, moveOn, expectTidy };
}

const PATIENT = { timeoutMs: 60 * MINUTE_MS };
const readOnly = ({ method }) =>
  method === "create" ? { kind: "fail", error: "final" } : undefined;

test("a reader keeps its runs for as long as it reads, and then they go", async () => {
  const { open, pass, moveOn, expectTidy } = await setUp();
  const snapshot = await open().snapshot();
  await moveOn();
  await pass(30 * MINUTE_MS);
  await moveOn();
  expect(await get(snapshot)).toBe("first");
  snapshot.release();
  await moveOn();
  await expectTidy();
});

test("a reader that cannot write has the grace period, and then gets RETIRED", async () => {
  const { open, pass, writer, moveOn } = await setUp();
  await pass(10 * MINUTE_MS);
  const [quick, slow] = [await open(readOnly).snapshot(), await open(readOnly).snapshot()];
  await put(writer, "second");
  await pass(0.9 * MINUTE_MS);
  await put(writer, "third");
  expect(await get(quick)).toBe("first");
  await moveOn();
  await fails(get(slow), "RETIRED");
});

test.each([0, 1000])(
  "the pin of a dead reader lapses, with its clock %i days ahead",
  async (days) => {
    const { open, pass, names, moveOn, expectTidy } = await setUp();
    let dead = false;
    await open(() => (dead ? { kind: "fail", error: "final" } : undefined)).snapshot();
    const skewMs = days * 1440 * MINUTE_MS;
    vi.setSystemTime(Date.now() + skewMs);
    await pass(MINUTE_MS);
    vi.setSystemTime(Date.now() - skewMs);
    dead = true;
    expect(await names("data/readers/")).toHaveLength(1);
    await pass(10 * MINUTE_MS);
    await moveOn();
    await expectTidy();
  },
);

test("a run that the latest map needs is damage when it is missing", async () => {
  const { open, objects, names } = await setUp();
  await objects.delete(await names("data/runs/"));
  await fails(get(await open().snapshot()), "DAMAGED");
  await fails(put(open(), "second"), "DAMAGED");
});

test.each(["data/runs/", "data/maps/"])(
  "a writer that stalls at %s until its number is deleted has lost",
  async (folder) => {
    const { open, moveOn, expectTidy } = await setUp();
    const { rule, reached, release } = gate("create", folder);
    const stalled = put(open(rule, PATIENT), "zombie");
    await reached;
    await moveOn();
    await moveOn();
    release();
    expect(await stalled).toBe(false);
    expect(await get(await open(readOnly).snapshot())).toBe("latest");
    await moveOn();
    await expectTidy();
  },
);

test("a writer whose map won, and was deleted before it heard, learns that it won", async () => {
  const { open, pass, moveOn } = await setUp();
  const { rule, reached, release } = gate("create", "data/maps/");
  const lose = once("create", "data/maps/", { kind: "lose-reply" });
  const stalled = put(
    open((call) => lose(call) ?? rule(call), PATIENT),
    "won",
  );
  await pass.until(reached);
  await moveOn();
  await moveOn();
  release();
  expect(await stalled).toBe(true);
});

test("a writer that is further behind than the maps remember does not guess", async () => {
  const { open, writer } = await setUp();
  const { rule, reached, release } = gate("create", "data/maps/");
  const stalled = put(open(rule), "zombie");
  await reached;
  for (let count = 0; count < 257; count++) await apply(writer, []);
  release();
  await fails(stalled, "COMMIT_UNKNOWN");
});

test("a zombie map that a late pin names does not decide what is deleted", async () => {
  const { open, writer, pass, moveOn, objects, names } = await setUp();
  const { rule, reached, release } = gate("create", "data/maps/");
  const stalled = put(open(rule, PATIENT), "zombie");
  await reached;
  // Large, so that it sinks below the later writes and stays in every map.
  await apply(writer, [[2, Buffer.alloc(100_000, 2)]]);
  await moveOn();
  await moveOn();
  release();
  await stalled;
  expect(await names("data/maps/000000000000002")).toHaveLength(1);
  await objects.create(
    `data/readers/000000000000002-${Date.now() + 5 * MINUTE_MS}-0`,
    Buffer.from("x"),
  );
  await pass(MINUTE_MS);
  await put(writer, "again");
  expect(await (await open().snapshot()).get(keyOf(2))).toHaveLength(100_000);
});
