import { type ObjectStore, StillOpenError } from "@stillopen/core";
import {
  type CaseResult,
  checkDriver,
  coordinatorSuite,
  type FaultRule,
  memory,
  memoryCoordinator,
  withFaults,
} from "@stillopen/driver-kit";
import { expect, test } from "vitest";

const OWN = ["a/b", "many/1", "stillopen-check-0/1/a"];

async function setUp(rule: FaultRule = () => {}) {
  const real = memory();
  for (const name of OWN) await real.objects.create(name, Buffer.from(name), {});
  return { objects: real.objects, driver: withFaults(real, rule) };
}

async function names(objects: ObjectStore) {
  const found = [];
  for await (const { name } of objects.list("", {})) found.push(name);
  return found.sort();
}

test("a good driver passes, and only one scratch prefix is touched", async () => {
  const touched = new Set<string | undefined>();
  const { objects, driver } = await setUp((call) => {
    for (const name of call.names) touched.add(name.split("/")[0]);
  });
  const seen: CaseResult[] = [];
  const report = await checkDriver(driver, { onCase: (result) => seen.push(result) });
  expect(seen.filter(({ ok }) => !ok)).toEqual([]);
  expect(report).toMatchObject({ passed: true, fitFor: ["repository", "store"], cases: seen });
  expect([...new Set(seen.map(({ suite }) => suite))]).toEqual([
    "ObjectStore",
    "DataSetStorage",
    "LogSink",
    "Coordinator",
    "Clean-up",
  ]);
  expect(seen[0]).toEqual({
    suite: "ObjectStore",
    name: expect.any(String),
    ok: true,
    ms: expect.any(Number),
  });
  expect([...touched]).toEqual([expect.stringMatching(/^stillopen-check-[0-9a-f]{16}$/)]);
  expect(await names(objects)).toEqual(OWN);
});

test("a server that ignores conditions will do for a repository, but not for a store", async () => {
  const { objects, driver } = await setUp(({ method }) =>
    method === "create" ? { kind: "ignore-condition" } : undefined,
  );
  expect(await checkDriver(driver)).toMatchObject({
    passed: false,
    fitFor: ["repository"],
    verdict: expect.stringContaining("will do for a repository, but not for a store"),
  });
  expect(await names(objects)).toEqual(OWN);
});

test("a listing that ignores its prefix fails, and costs the user no object", async () => {
  const { objects, driver } = await setUp();
  const report = await checkDriver({
    ...driver,
    objects: { ...objects, list: (_, options) => objects.list("", options) },
  });
  expect(report).toMatchObject({ passed: false, fitFor: [] });
  expect(report.cases[0]?.error).toContain("outside the prefix");
  expect(await names(objects)).toEqual(OWN);
});

test("clean-up does not depend on the listing", async () => {
  const { objects, driver } = await setUp(({ method }) =>
    method === "list" ? { kind: "short-list", keep: 0 } : undefined,
  );
  expect((await checkDriver(driver)).passed).toBe(false);
  expect(await names(objects)).toEqual(OWN);
});

test("a clean-up that is refused names the prefix, the cause and the next step", async () => {
  const error = new StillOpenError("ACCESS_DENIED", "No deletes.", { hint: "Allow them." });
  const { objects, driver } = await setUp(({ method }) =>
    method === "delete" ? { kind: "fail", error } : undefined,
  );
  const { passed, cases } = await checkDriver(driver);
  const prefix = (await names(objects)).find((name) => !OWN.includes(name))?.split("/")[0];
  expect(passed).toBe(false);
  expect(cases.at(-1)).toMatchObject({
    suite: "Clean-up",
    name: `nothing is left under ${prefix}/`,
    ok: false,
    error: "No deletes.",
    hint: "Allow them.",
  });
});

test("an abort cleans up, a write that is under way included", async () => {
  const caller = new AbortController();
  const { objects, driver } = await setUp();
  let late: Promise<"created" | "exists"> | undefined;
  const create: ObjectStore["create"] = (name, bytes, options) => {
    if (!name.endsWith("many/100")) return objects.create(name, bytes, options);
    caller.abort();
    late = withFaults(objects, () => ({ kind: "delay", ms: 50 })).create(name, bytes, {});
    return late;
  };
  const checking = checkDriver(
    { ...driver, objects: { ...objects, create } },
    { signal: caller.signal },
  );
  await expect(checking).rejects.toMatchObject({ code: "ABORTED" });
  expect(await late).toBe("created");
  expect(await names(objects)).toEqual(OWN);
});

test("a driver that never answers fails at each deadline", async () => {
  const { driver } = await setUp(() => new Promise(() => {}));
  const { cases } = await checkDriver(driver, { deadlineMs: 5 });
  expect(cases.length).toBeGreaterThan(10);
  for (const { error } of cases) expect(error).toContain("did not end within 5 ms");
});

test("a case that hangs still has its handles closed and its place cleaned up", async () => {
  const events: string[] = [];
  const factory = () => ({
    async open() {
      events.push("open");
      return {
        ...(await memoryCoordinator().open()),
        takeTurn: () => new Promise<never>(() => {}),
        close: async () => void events.push("close"),
      };
    },
    cleanUp: () => events.push("clean"),
  });
  await expect(coordinatorSuite(factory, { deadlineMs: 5 })[0]?.run()).rejects.toThrow(
    "did not end",
  );
  expect(events).toEqual([...Array(4).fill("open"), ...Array(4).fill("close"), "clean"]);
});

test("wrong arguments are refused", async () => {
  const invalid = { code: "INVALID_ARGUMENT" };
  await expect(checkDriver("s3://bucket" as never)).rejects.toMatchObject(invalid);
  await expect(checkDriver(memory(), { prefix: "x" } as never)).rejects.toMatchObject(invalid);
  expect(() => coordinatorSuite(memoryCoordinator, { deadlineMs: 0 })).toThrow("deadlineMs");
});
