import { chownSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { Readable } from "node:stream";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect, test } from "vitest";
import { linesOf, MAIN, scratch, until } from "./command-line.js";

const wide = (count) => linesOf(count, (key) => ({ key, value: "x".repeat(1000) }));

test("records come out in key order, and the last of a key wins", async () => {
  const { ok, json, write, path } = scratch();
  const typed = '{"key":"b","value":"1970-01-01T00:00:00.000Z","types":{"value":"date"}}';
  write("in.jsonl", `\ufeff${typed}\r\n\r\n{"key":1,"value":1}\r\n{"key":1,"value":{"$date":2}}`);
  expect(await json("import s d in.jsonl")).toMatchObject({ code: 0, records: 3 });
  const expected = `{"key":1,"value":{"$date":2}}\n${typed}\n`;
  expect(await ok("export s d")).toBe(expected);
  expect(await ok("--json export s d")).toBe(expected);
  expect(await json("export s d --output out")).toMatchObject({ code: 0, records: 2 });
  expect(readFileSync(path("out"), "utf8")).toBe(expected);
  expect(statSync(path("out")).mode & 0o777).toBe(0o600);
  const store = await openStore(local(path("s")));
  expect(await (await store.dataSet("d")).get("b")).toEqual(new Date(0));
  await store.close();
});

test("empty input makes an empty data set, with a warning", async () => {
  const { run, ok } = scratch();
  expect((await run("import s d")).stderr).toMatch(/Warning: .*no records/);
  expect(await ok("export s d")).toBe("");
});

test("what fails before the first record creates nothing", async () => {
  const { run, json, write, names } = scratch();
  write("bad", `${wide(5000)}{"key":true,"value":1}\n`);
  expect(await json("import s d bad")).toMatchObject({
    code: 1,
    error: { code: "BAD_INPUT", details: { line: 5001, importedThroughLine: 0 } },
  });
  expect((await run("import s d missing")).stderr).toMatch(/missing.*Nothing was imported/);
  expect((await run("import s d .")).stderr).toMatch(/folder/);
  expect((await run("import s d", { input: "a,b\n" })).code).toBe(1);
  expect((await run(["import", "s", ""], { input: linesOf(1) })).code).toBe(2);
  for (const line of ["export s d -o out", "detach s r", "backup s r --no-encryption"]) {
    expect(await json(line)).toMatchObject({ code: 1, error: { code: "STORE_NOT_FOUND" } });
  }
  expect(names()).toEqual(["bad"]);
});

test("from a pipe, every line before a bad one is imported", async () => {
  const { run, ok } = scratch();
  const { code, stderr } = await run("import s d", { input: `${wide(5000)}\noops\n${linesOf(9)}` });
  expect(code).toBe(1);
  expect(stderr).toMatch(/Bad line 5002.* lines 1 to 5001 \(5,000 records\).* line 5002 onwards/);
  expect(await ok("export s d")).toBe(wide(5000));
});

test.each(["SIGINT", "SIGTERM"])("%s tells exactly what was imported", async (signal) => {
  const { start, ok, run } = scratch();
  const { child, done } = start("import s d --json");
  child.stdin.write(wide(3000));
  await until(async () => (await run("export s d")).stdout).not.toBe("");
  child.kill(signal);
  const { code, stdout } = await done;
  const { error } = JSON.parse(stdout);
  expect([code, error.code]).toEqual([1, "ABORTED"]);
  expect(await ok("export s d")).toBe(wide(error.details.importedThroughLine));
});

test("an endless line is refused", async () => {
  const { child, done } = scratch().start("import s d");
  const chunk = Buffer.alloc(2 ** 20, "x");
  child.stdin.write('{"key":1,"value":"');
  new Readable({
    read() {
      this.push(chunk);
    },
  }).pipe(child.stdin);
  expect(await done).toMatchObject({ code: 1, stderr: expect.stringMatching(/line 1: .*longer/) });
});

test("small records can replace more large ones than a transaction holds", async () => {
  const { ok } = scratch();
  await ok("import s d", { input: linesOf(5, (key) => ({ key, value: "x".repeat(14e6) })) });
  await ok("import s d", { input: linesOf(5) });
  expect(await ok("export s d")).toBe(linesOf(5));
});

test("an export that cannot finish is quiet on a closed pipe, and fails otherwise", async () => {
  const { ok, launch, start, write, path, names } = scratch();
  await ok("import s d", { input: wide(8000) });
  const shell = (script) =>
    launch("bash", ["-o", "pipefail", "-c", script, process.execPath, MAIN]).done;
  expect(await shell('"$0" "$1" export s d | head -n 1')).toEqual({
    code: 0,
    stdout: wide(1),
    stderr: "",
  });

  write("out", "earlier");
  const limited = 'trap "" XFSZ; ulimit -f 7000; "$0" "$1" export s d';
  expect((await shell(`${limited} -o out`)).stderr).toMatch(/Cannot write out/);
  expect(readFileSync(path("out"), "utf8")).toBe("earlier");
  expect(names()).toEqual(["out", "s"]);
  expect((await shell(`${limited} > out`)).stderr).toMatch(/Cannot write to standard output/);

  const { child, seen } = start("export s d");
  child.stdout.once("data", () => child.stdout.pause() && child.kill("SIGTERM"));
  await until(() => child.exitCode).toBe(1);
  await until(() => seen.stderr).toMatch(/cancelled/);
});

test.runIf(process.geteuid?.() === 0)("root's export belongs to its folder's owner", async () => {
  const { ok, path } = scratch();
  await ok("import s d", { input: linesOf(1) });
  mkdirSync(path("home"));
  chownSync(path("home"), 1234, 5678);
  await ok("export s d --output home/out");
  expect(statSync(path("home", "out"))).toMatchObject({ uid: 1234, gid: 5678 });
});
