import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { scratch, until } from "./command-line.js";
import { pathWithCommand } from "./docs-page.js";

const DATABASE = JSON.stringify(
  new URL("../../../tools/end-to-end/harness/database.js", import.meta.url).href,
);
const ENTRY = "protect sqlite:data/app.db r --restore-if-absent".split(" ");

/** An app that commits some rows as soon as it starts, and prints how many it has. */
const inserting = (count, path = "data/app.db") => [
  process.execPath,
  "--input-type=module",
  "-e",
  `const db = new (await import(${DATABASE})).Database("${path}");
  db.exec("PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS t (n)");
  for (let n = 0; n < ${count}; n++) db.exec("INSERT INTO t VALUES (1)");
  console.log(db.prepare("SELECT count(*) FROM t").pluck().get());`,
];

test("a short-lived app loses nothing on its first deploy, and no restore point on the next", async () => {
  const { ok, json, launch, path } = scratch({ STILLOPEN_PASSPHRASE: "secret" });
  for (const rows of [5, 10]) {
    rmSync(path("data"), { recursive: true, force: true });
    mkdirSync(path("data"));
    expect(await ok([...ENTRY, "--", ...inserting(5)])).toBe(`${rows}\n`);
  }
  const rowsAt = async (position) => {
    await ok(`restore r sqlite:${position}.db --position ${position}`);
    const [program, ...words] = inserting(0, `${position}.db`);
    return Number((await launch(program, words).done).stdout);
  };
  const { position } = await json("restore r sqlite:plan.db --dry-run");
  expect(await Promise.all([5, 4, 0].map((back) => rowsAt(position - back)))).toEqual([5, 6, 10]);
});

test("signals go to the app, and its end decides the status", async () => {
  const { start, path } = scratch({ STILLOPEN_PASSPHRASE: "secret" });
  const app = "trap 'echo hup >> seen' HUP; touch up; while sleep 0.05; do :; done";
  const { child, done } = start(["protect", "s", "r", "--", "sh", "-c", app]);
  await until(() => existsSync(path("up"))).toBe(true);
  child.kill("SIGHUP");
  await until(() => existsSync(path("seen")) && readFileSync(path("seen"), "utf8")).toBe("hup\n");
  child.kill("SIGTERM");
  expect(await done).toMatchObject({ code: 143 });
});

test("wrong settings keep the app from starting", async () => {
  const { run, ok, path, write } = scratch();
  const touching = ["--", "touch", "ran"];
  const first = await run([...ENTRY, ...touching]);
  expect([first.code, first.stderr]).toEqual([1, expect.stringContaining("PASSPHRASE_REQUIRED")]);
  write("rows", '{"key":1,"value":1}\n');
  for (const store of ["s", "other"]) await ok(`import ${store} d rows`);
  await ok("backup other r --no-encryption");
  const foreign = await run(["protect", "s", "r", ...touching]);
  expect([foreign.code, foreign.stderr]).toEqual([1, expect.stringContaining("FOREIGN_HISTORY")]);
  expect((await run("protect s r touch ran")).code).toBe(2);
  expect(existsSync(path("ran"))).toBe(false);
  expect((await run("protect other r -- ./missing")).stderr).toContain("COMMAND_FAILED");
});

test("trouble of ours leaves a running app alone, and protection mends itself", async () => {
  const { start, ok, path, write } = scratch();
  write("rows", '{"key":1,"value":1}\n');
  await ok("import other d rows");
  await ok("backup other r --no-encryption");
  const app = "stillopen import s d rows; until [ -e stop ]; do sleep 0.05; done; exit 7";
  const words = ["protect", "s", "r", "--no-encryption", "--", "sh", "-c", app];
  const { seen, done } = start(words, { PATH: pathWithCommand(path("bin")) });
  await until(() => seen.stderr).toMatch(/FOREIGN_HISTORY/);
  rmSync(path("r"), { recursive: true });
  write("stop", "");
  expect(await done).toMatchObject({ code: 7 });
  await ok("restore r t");
  expect(await ok("export t d")).toBe('{"key":1,"value":1}\n');
});

test("a backup with no log is dated without the passphrase", async () => {
  const { ok, json, launch } = scratch({ STILLOPEN_PASSPHRASE: "secret" });
  const rowsAfter = async (count, path) => {
    const [program, ...words] = inserting(count, path);
    return Number((await launch(program, words).done).stdout);
  };
  await rowsAfter(1, "app.db");
  const { position } = await json("backup sqlite:app.db r");
  const env = { STILLOPEN_PASSPHRASE: "" };
  const found = await json("status r", { env });
  expect(found).toMatchObject({ code: 0, protection: "none", sources: [{ position }] });
  expect(await json("status r --max-lag 1ms", { env })).toMatchObject({ code: 1 });
  expect(await json("status r")).toMatchObject({ code: 0, sources: [{ source: "app.db" }] });
  await ok("restore r sqlite:copy.db");
  expect(await rowsAfter(0, "copy.db")).toBe(1);
});
