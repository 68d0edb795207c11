import { cpSync, mkdirSync, readdirSync, renameSync, statSync, symlinkSync } from "node:fs";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { keysOf, open, refusal, scratch } from "./stores.js";

async function storeWithLogsApart() {
  const at = scratch();
  const logs = local(at("logs"));
  const { store, set } = await open(at("data"), { logs });
  await set.put(1, "kept");
  await store.close();
  return { at, logs };
}

test.each([
  ["a log each", [false, false, false], 3],
  ["a log per group", ["../East", "../east", "../East"], 2],
  ["one log for all", [undefined, undefined, undefined], 1],
])("%s, on another volume", async (_, groups, count) => {
  const at = scratch();
  const logs = local(at("logs"));
  const handles = await Promise.all(groups.map((logGroup) => open(at("data"), { logs, logGroup })));
  // Each starts with a data set of its own, so they all mean something else by their first token.
  for (const round of [0, 1, 2]) {
    await Promise.all(
      handles.map(async ({ store }, n) =>
        (await store.dataSet(`${(n + round) % 3}`)).put(n, round),
      ),
    );
  }
  const segments = readdirSync(at("logs", "log", "segments"));
  expect(segments.filter((name) => !name.includes("-start-"))).toHaveLength(count);
  expect(readdirSync(at("data"))).not.toContain("log");
  const { store } = await open(at("data"), { logs, readOnly: true });
  for (const name of [0, 1, 2]) {
    const set = await store.dataSet(`${name}`);
    expect(await keysOf(set.scan())).toEqual([0, 1, 2]);
    for (const n of [0, 1, 2]) expect(await set.get(n)).toBe((name - n + 3) % 3);
  }
});

test.each(["data", "logs"])("an unmounted %s volume is refused and left empty", async (volume) => {
  const { at, logs } = await storeWithLogsApart();
  renameSync(at(volume), at("away"));
  mkdirSync(at(volume));
  expect((await refusal(() => open(at("data"), { logs }), "WRONG_PAIRING")).hint).toMatch(/mount/);
  expect(readdirSync(at(volume))).toEqual([]);
  renameSync(at("away"), at(volume));
  expect(await (await open(at("data"), { logs })).set.get(1)).toBe("kept");
});

test("any other pairing of data and logs is refused", async () => {
  const { at, logs } = await storeWithLogsApart();
  await open(at("other"));
  cpSync(at("data"), at("copy"), { recursive: true });
  cpSync(at("logs"), at("copied-logs"), { recursive: true });
  for (const [data, options] of [
    ["new", { logs }],
    ["copy", { logs }],
    ["other", { logs }],
    ["other", { logs, moved: true }],
    ["data", {}],
    ["data", { logs: local(at("copied-logs")) }],
    ["data", { logs: local(at("other")) }],
    ["logs", {}],
  ]) {
    await refusal(() => open(at(data), options), "WRONG_PAIRING");
  }
  symlinkSync(at("data"), at("link"));
  expect(await (await open(at("link"), { logs })).set.get(1)).toBe("kept");
});

test("of two new data folders that race for one log location, one gets it", async () => {
  const at = scratch();
  const racers = ["a", "b"].map((data) => open(at(data), { logs: local(at("logs")) }));
  const outcomes = (await Promise.allSettled(racers)).map((each) => each.reason?.code ?? "open");
  expect(outcomes.sort()).toEqual(["WRONG_PAIRING", "open"]);
});

test("moved gives the logs to the new folder, and takes them from the old", async () => {
  const { at, logs } = await storeWithLogsApart();
  cpSync(at("data"), at("new"), { recursive: true });
  await (await open(at("new"), { logs, moved: true })).store.close();
  expect(await (await open(at("new"), { logs })).set.get(1)).toBe("kept");
  await refusal(() => open(at("data"), { logs }), "WRONG_PAIRING");
});

test("moved is refused while the old folder is still being updated", async () => {
  const { at, logs } = await storeWithLogsApart();
  cpSync(at("data"), at("copy"), { recursive: true });
  await open(at("data"), { logs });
  await refusal(() => open(at("copy"), { logs, moved: true }), "LOCKED");
});

test("only the owner can read any file or folder", async () => {
  const { at } = await storeWithLogsApart();
  const names = readdirSync(at(), { recursive: true });
  expect(names).toContain("data/data/data.mdb");
  expect(names.filter((name) => statSync(at(name)).mode & 0o077)).toEqual([]);
});
