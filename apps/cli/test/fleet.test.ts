import { existsSync, mkdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { MAIN, scratch, until } from "./command-line.js";
import { insert, inserting, remove, valuesIn, valuesOf } from "./tenants.js";

const TENANTS = "sqlite:tenants/**/*.db";

async function logged({ seen }, fields, times = 1) {
  const matching = () =>
    seen.stderr
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((each) => Object.entries(fields).every(([key, value]) => each[key] === value));
  await until(() => matching().length).toBeGreaterThanOrEqual(times);
  return matching().at(-1);
}

test("tenants come, go and come again under one protect, and a file that is no database harms no other", async () => {
  const { start, ok, json, path, write } = scratch();
  insert(path("tenants/a.db"), "old");
  insert(path("tenants/b.db"), "b");
  const guard = start(
    `protect ${TENANTS} r --no-encryption --metrics 0 --heartbeat-every 200ms --json`,
  );
  await logged(guard, { event: "ready", sources: 2 });
  const { timeline } = await logged(guard, { event: "backup", source: "a.db" });
  for (const name of ["a.db", "b.db"]) remove(path("tenants", name));
  for (const source of ["a.db", "b.db"]) await logged(guard, { event: "removed", source });
  expect(guard.seen.stderr).not.toContain('"problem"');
  insert(path("tenants/a.db"), "new");
  insert(path("tenants/eu/c.db"), "c");
  await logged(guard, { event: "backup", source: "a.db" }, 2);
  await logged(guard, { event: "backup", source: "eu/c.db" });

  write("tenants/junk.db", "This is no database, and is long enough to have a header. ".repeat(9));
  await logged(guard, { event: "problem", source: "junk.db" });
  await until(async () => (await json("status r")).problems).toEqual([
    expect.stringContaining("1 of the sources cannot be protected"),
  ]);
  const { url } = await logged(guard, { event: "metrics" });
  const metrics = async () => (await fetch(url)).text();
  await until(metrics).toContain('stillopen_source_healthy{source="eu/c.db"} 1');
  await until(metrics).toContain('stillopen_source_healthy{source="junk.db"} 0');
  rmSync(path("tenants/junk.db"));
  await until(() => json("status r")).toMatchObject({ code: 0, protection: "alive" });

  insert(path("tenants/a.db"), "last");
  guard.child.kill("SIGTERM");
  expect((await guard.done).code).toBe(0);
  const live = { "a.db": ["new", "last"], "eu/c.db": ["c"] };
  await ok("restore r all --all");
  expect(valuesIn(path("all"))).toEqual({ ...live, "b.db": ["b"] });
  await ok(`restore r sqlite:old.db --source a.db --timeline ${timeline}`);
  expect(valuesOf(path("old.db"))).toEqual(["old"]);
  await ok("prune r --keep-deleted 1ms");
  expect((await json("list r")).sources).toEqual([{ name: "a.db" }, { name: "eu/c.db" }]);
  await ok("restore r rest --all");
  expect(valuesIn(path("rest"))).toEqual(live);
});

test("an entry point brings back a lost volume's databases, but not one that was deleted", async () => {
  const { ok, run, path } = scratch({ STILLOPEN_PASSPHRASE: "secret" });
  const entry = ["protect", "sqlite:main.db", TENANTS, "r", "--restore-if-absent", "--"];
  mkdirSync(path("tenants"));
  await ok([...entry, ...inserting("main.db", "tenants/a.db", "tenants/gone.db")]);
  expect((await run([...entry, "sh", "-c", "rm -r tenants/gone.db*; exit 7"])).code).toBe(7);
  for (const name of ["tenants", "main.db-stillopen"]) rmSync(path(name), { recursive: true });
  remove(path("main.db"));
  await ok([...entry, ...inserting("main.db", "tenants/a.db")]);
  expect(existsSync(path("tenants/gone.db"))).toBe(false);
  await ok("restore r all --all --skip-deleted");
  expect(valuesIn(path("all"))).toEqual({ "main.db": [1, 1], "a.db": [1, 1] });
});

test("the exit status is the app's, even where its last commits cannot be shipped", async () => {
  const { run, path } = scratch();
  insert(path("app.db"), 1);
  const app = [
    "sh",
    "-c",
    'until [ -d r/published ]; do sleep 0.05; done; until [ -f r ]; do rm -rf r; touch r; done; "$@"',
    "sh",
  ];
  const line = "protect sqlite:app.db r --no-encryption --request-attempts 1 --".split(" ");
  const { code, stderr } = await run([...line, ...app, ...inserting("app.db")]);
  expect([code, stderr]).toEqual([0, expect.stringContaining('"event":"failed"')]);
});

test.runIf(process.platform === "linux")(
  "under a low limit on open files, as many as fit are protected, and the rest are named",
  async () => {
    const { launch, json, path } = scratch();
    const names = Array.from({ length: 12 }, (_, index) => `${index}.db`);
    for (const name of names) insert(path("tenants", name), name);
    const words = [process.execPath, MAIN, "protect", TENANTS, "r", "--no-encryption"];
    const guard = launch("sh", ["-c", 'ulimit -n 158; exec "$@"', "sh", ...words]);
    await logged(guard, { event: "ready" });
    await logged(guard, { event: "problem", task: "start" }, 2);
    expect(guard.seen.stderr).toContain("enough for 10 sources");
    guard.child.kill("SIGKILL");
    await guard.done;
    expect((await json("restore r all --all")).sources).toHaveLength(10);
    for (const [name, values] of Object.entries(valuesIn(path("all"))))
      expect(values).toEqual([name]);
  },
);
