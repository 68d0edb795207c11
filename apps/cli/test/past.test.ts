import { renameSync } from "node:fs";
import { restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { parseKey } from "../modules/arguments/key.js";
import { scratch } from "./command-line.js";
import { storesIn } from "./stores.js";

const line = (key, value) => `${JSON.stringify({ key, value })}\n`;

test("keys are read as people type them", async () => {
  const typed = ["alice", "42", "-1.5", '"42"', "007", "true", '["eu",42]', '"[x"', "", "4 2"];
  expect(await Promise.all(typed.map(parseKey))).toEqual([
    "alice",
    42,
    -1.5,
    "42",
    "007",
    "true",
    ["eu", 42],
    "[x",
    "",
    "4 2",
  ]);
  for (const text of ["[eu,42]", '"open', "[true]", "9007199254740993", "1e999"]) {
    await expect(parseKey(text)).rejects.toMatchObject({ hint: expect.stringMatching(/As a key/) });
  }
});

test("get, export and history read a store or a repository, at any point", async () => {
  const { ok, json, run, path } = scratch();
  const { put, backUp, using } = storesIn(path);
  await put("s", new Map([[-5, "old"]]));
  const { timeline } = await backUp("s");
  const marked = await using("s", (store) => store.mark("m"));
  const changed = await put("s", new Map([[-5, new Date(0)]]));
  const { position } = await backUp("s");
  const last = await put("s", new Map([[-5, undefined]]));

  expect(await json("get s accounts -5")).toMatchObject({
    code: 1,
    error: { code: "RECORD_NOT_FOUND", hint: expect.stringContaining(`'"-5"'`) },
  });
  const date = { value: "1970-01-01T00:00:00.000Z", types: { value: "date" } };
  expect(await json("get r accounts -5")).toMatchObject({ code: 0, ...date, position });
  expect(await ok("get s accounts -5 --mark m")).toBe(line(-5, "old"));
  const at = new Date(marked.time).toISOString();
  expect(await run(`export r accounts --at ${at} --timeline ${timeline}`)).toMatchObject({
    stdout: line(-5, "old"),
    stderr: expect.stringMatching(`Read .*\n.* at position ${marked.position}.\n$`),
  });
  expect(await json("export s accounts -o out")).toMatchObject({ records: 0, position: last });
  expect((await json("get r accounts -5 --position 99")).error.code).toBe("OUT_OF_RANGE");

  expect((await json("history s accounts -5")).changes.slice(1)).toMatchObject([
    { position: changed, action: "put", before: "old", types: { after: "date" } },
    { position: last, action: "delete", updater: expect.stringContaining(`:${process.pid}:`) },
  ]);
  expect((await json("history s accounts -5 --mark m")).changes).toMatchObject([{ after: "old" }]);
  expect((await json(`history r accounts -5 --position ${marked.position}`)).changes).toEqual([]);
});

test("a store's past includes the commits that are not shipped yet", async () => {
  const { ok, json, path } = scratch();
  const { put, backUp, using } = storesIn(path, { s: "logs" });
  await put("s", { a: "archived" });
  await backUp("s");
  const position = await put("s", { a: "tail" });
  const { time } = await using("s", (store) => store.mark("m"));
  await put("s", { a: "now" });
  for (const point of [`--position ${position}`, `--at ${new Date(time).toISOString()}`])
    expect(await ok(`get s accounts a --logs logs ${point}`)).toBe(line("a", "tail"));
  expect(await ok("export s accounts --logs logs --mark m")).toBe(line("a", "tail"));
  const { changes } = await json("history s accounts a --logs logs --mark m");
  expect(changes.at(-1)).toMatchObject({ position, after: "tail" });
});

test("undo takes a range, and names the records that changed since", async () => {
  const { json, run, path } = scratch();
  const { put, read } = storesIn(path);
  await put("s", { a: 1 });
  const [from, to] = [await put("s", { a: 2 }), await put("s", { a: 3, b: 3 })];
  expect(await run(`undo s ${from}`)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/"a"/),
  });
  const planned = await json(`undo s ${from}..${to} --dry-run`);
  expect(planned.records).toMatchObject([{ action: "put" }, { action: "delete", key: "b" }]);
  expect(await read("s")).toEqual({ a: 3, b: 3 });
  expect(await json(`undo s ${from}..${to}`)).toMatchObject({ code: 0, position: to + 1 });
  expect(await read("s")).toEqual({ a: 1 });
});

test("where the store's log is gone, undo and history turn to its repository", async () => {
  const { ok, json, path } = scratch();
  const { put, read, backUp, repository } = storesIn(path);
  await put("old", { a: 1 });
  await backUp("old");
  const bad = await put("old", { a: 2 });
  await backUp("old");
  // A restored store has no log from before it, and no attached repository until its first backup.
  await restore(await repository("r"), local(path("s")));
  expect((await json(`undo s ${bad}`)).error.code).toBe("RETIRED");
  expect(await json("history s accounts a")).toMatchObject({
    changes: [],
    warnings: [expect.stringMatching(/not shown/)],
  });
  expect((await json(`undo s ${bad} --repository r --dry-run`)).records).toHaveLength(1);
  await backUp("s");
  expect(await json("history s accounts a")).toMatchObject({
    changes: [{ position: bad }],
    warnings: [],
  });
  renameSync(path("r"), path("away"));
  expect((await json(`undo s ${bad}`)).error.message).toMatch(/attached repository/);
  renameSync(path("away"), path("r"));
  await ok(`undo s ${bad}`);
  expect(await read("s")).toEqual({ a: 1 });
});

test("stored text cannot drive the terminal", async () => {
  const { run, path } = scratch();
  const { put, backUp, using } = storesIn(path);
  const evil = "a\u001b[2J\u009b\u007f\u202e\u2066\u200f\u061c\u2028\rb\nforged";
  await put("s", { a: 1 });
  await backUp("s");
  const position = await put("s", { [evil]: { [evil]: evil } });
  await using("s", (store) => store.mark(evil));
  await backUp("s");
  const results = await Promise.all(
    [
      ["get", "s", "accounts", evil],
      ["get", "r", "accounts", evil, "--json"],
      ["export", "s", "accounts"],
      ["history", "s", "accounts", evil],
      ["undo", "s", `${position}`, "--dry-run"],
      ["list", "r"],
    ].map((words) => run(words)),
  );
  for (const { code, stdout, stderr } of results) {
    expect([code, stdout]).toEqual([0, expect.stringContaining("\\u009b")]);
    expect(stdout + stderr).not.toMatch(/(?!\n)\p{Cc}|\p{Bidi_Control}|\u2028|^forged/mu);
  }
  expect(JSON.parse(results[1].stdout).value).toEqual({ [evil]: evil });
});

test("a byte key can be typed, is shown as it is typed, and comes through export and import", async () => {
  const bytes = Buffer.of(0, 255);
  expect(await Promise.all(["x''", `[X'00FF',"x'00'"]`, `"x'00'"`, "x'0'"].map(parseKey))).toEqual([
    Buffer.of(),
    [bytes, "x'00'"],
    "x'00'",
    "x'0'",
  ]);
  for (const text of ["[x'0']", `[x'00',{"bytes":0}]`])
    await expect(parseKey(text)).rejects.toMatchObject({ hint: expect.stringMatching(/As a key/) });

  const { ok, json, path } = scratch();
  const records = new Map([
    ["AP8=", 1],
    [[7, bytes], 2],
    [bytes, 3],
  ]);
  const position = await storesIn(path).put("s", records);
  await ok("export s accounts -o out");
  await ok("import t accounts out");
  expect(await ok("export t accounts")).toBe(await ok("export s accounts"));
  const typed = { key: "AP8=", types: { key: "bytes" } };
  expect(await json("get t accounts x'00ff'")).toMatchObject({ ...typed, value: 3 });
  expect(await json("get t accounts [7,x'00ff']")).toMatchObject({ value: 2 });
  expect((await json("get t accounts x'01'")).error.message).toContain("no record x'01'");
  expect(await json("history s accounts x'00ff'")).toMatchObject({
    ...typed,
    changes: [{ position }],
  });
  expect(await ok(`undo s ${position} --dry-run`)).toContain("[7,x'00ff']");
  expect((await json(`undo s ${position}`)).records.at(-1)).toMatchObject(typed);
});
