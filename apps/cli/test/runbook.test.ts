import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { list, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { expect, onTestFinished, test } from "vitest";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { scratch, until } from "./command-line.js";
import { pathWithCommand, scriptsOf } from "./docs-page.js";
import { storesIn } from "./stores.js";

const SHIPPED = { alice: 100, bob: 50 };

/** What comes before each section's commands and between them, and what must hold after them. */
const STORIES = {
  async "A bad commit in SQLite"({ next, path, start }) {
    const app = new Database(path("app.db"));
    onTestFinished(() => app.close());
    app.exec(`PRAGMA journal_mode = WAL; CREATE TABLE orders (id INTEGER PRIMARY KEY, total);
      WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < 200) INSERT INTO orders SELECT i, i FROM s`);
    const guard = start("protect sqlite:app.db database-r --no-encryption");
    await until(() => guard.seen.stderr).toMatch(/"ready"/);
    const totalOf = (table) => app.prepare(`SELECT sum(total) FROM ${table}`).pluck().get();
    async function mistake(later) {
      app.exec(`DELETE FROM orders; ${later}`);
      const { stdout } = await next({ DATABASE: "app.db" }, 0, 0);
      return {
        DATABASE: "app.db",
        POSITION: [...stdout.matchAll(/^ +(\d+) .* deleted$/gm)].at(-1)[1],
      };
    }
    const first = await mistake("INSERT INTO orders VALUES (900, 1000)");
    expect((await next(first)).stdout).toMatch(/- +200 +200\n.*count\(\*\)\n +0\n.*Would undo/s);
    await next(first);
    expect(totalOf("orders")).toBe(20_100 + 1000);

    const second = await mistake("INSERT INTO orders (total) VALUES (5000)");
    await next(second);
    expect([totalOf("orders"), totalOf(`orders_before_${second.POSITION}`)]).toEqual([
      20_099 + 6000,
      1,
    ]);
    guard.child.kill("SIGTERM");
    await guard.done;
  },

  async "A SQLite database is lost"({ next, path, start, lose }) {
    const app = new Database(path("app.db"));
    app.exec("CREATE TABLE orders (total); INSERT INTO orders VALUES (7)").close();
    expect((await start("backup sqlite:app.db database-r --no-encryption").done).code).toBe(0);
    lose("app.db");
    await next({ DATABASE: "app.db", REPO: "database-r" });
    const restored = new Database(path("app.db"));
    onTestFinished(() => restored.close());
    expect(restored.prepare("SELECT total FROM orders").pluck().all()).toEqual([7]);
  },

  async "A bad commit"({ put, read, next }) {
    const bad = await put("s", { alice: 0, bob: undefined, mallory: 150 });
    await put("s", { carol: 7 });
    const POSITION = (await next()).stdout.match(/^ +(\d+) .* put +0$/m)[1];
    expect(Number(POSITION)).toBe(bad);
    await next({ POSITION });
    expect(await read("s")).toEqual({ ...SHIPPED, carol: 7 });
  },

  async "A bad migration"({ put, read, next, latest }) {
    await put("s", { carol: 7 });
    await next();
    await put("s", { alice: "broken", bob: undefined });
    expect((await next()).stdout).toMatch(/Would restore.*old files are kept in/s);
    expect(await read("s")).toEqual({ ...SHIPPED, carol: 7 });
    expect(await latest()).toEqual({ ...SHIPPED, carol: 7 });
  },

  async "The data volume is lost"({ put, read, next, lose, latest, logsOf }) {
    await put("s", { carol: 7 });
    lose("s");
    await next({ NEW_LOGS: "new-logs" });
    logsOf.s = "new-logs";
    expect(await read("s")).toEqual({ ...SHIPPED, carol: 7 });
    expect(await latest()).toEqual({ ...SHIPPED, carol: 7 });
  },

  async "The machine is lost"({ put, read, next, lose }) {
    await put("s", { carol: 7 });
    lose("s", "l");
    await next();
    expect(await read("s")).toEqual(SHIPPED);
  },

  async "The repository is damaged"({ put, read, backUp, next, lose, latest, path }) {
    await put("s", { carol: 7 });
    const { id } = await backUp("s");
    const files = readdirSync(path("r"), { recursive: true, withFileTypes: true });
    const parts = files.filter(
      (file) => file.isFile() && file.parentPath.endsWith(`/${id}`) && /^(part|\d)/.test(file.name),
    );
    expect(parts).not.toEqual([]);
    for (const { parentPath, name } of parts) writeFileSync(`${parentPath}/${name}`, "damaged");
    await put("s", { dave: 8 });
    await next({}, 3);
    await next({ NEW_REPO: "r2" });
    expect(await latest("r2")).toEqual({ ...SHIPPED, carol: 7, dave: 8 });

    lose("s", "l");
    const [, BACKUP, POSITION] = (await next({}, 3)).stderr.match(
      /--backup (\w+) --position (\d+)/,
    );
    await next({ BACKUP, POSITION, NEW_REPO: "r3" });
    expect(await read("s")).toEqual({ ...SHIPPED, carol: 7 });
  },

  async "There are two timelines"({ put, backUp, repository, next, latest, path, write }) {
    await restore(await repository("r"), local(path("other")));
    await put("other", { carol: 7 });
    const wrong = await backUp("other");
    await put("s", { dave: 8 });
    const right = await backUp("s");
    await expect(latest()).rejects.toMatchObject({ code: "AMBIGUOUS_TIMELINE" });
    expect((await next()).stdout.match(/\(current\)/g)).toHaveLength(2);
    const { stdout } = await next({ RIGHT: right.timeline, WRONG: wrong.timeline });
    write("rescued.jsonl", stdout.match(/^> (.*)/m)[1]);
    await next();
    expect(await latest()).toEqual({ ...SHIPPED, carol: 7, dave: 8 });
    expect((await list(await repository("r"))).timelines).toHaveLength(2);
  },
};

/** It needs a bucket that locks, and break-in.test.ts runs it. */
const { "Someone has broken in": _, ...SCRIPTS } = scriptsOf("guides/runbook.md");

test.each(Object.entries(SCRIPTS))("%s", async (heading, scripts) => {
  const { launch, path, write, start } = scratch();
  const logsOf = { s: "l" };
  const stores = storesIn(path, logsOf);
  await stores.put("s", SHIPPED);
  await stores.backUp("s");
  // The page's reader has a passphrase. Here it would only cost time.
  const PATH = pathWithCommand(path("bin"));
  const prelude = 'stillopen() { command stillopen --no-encryption "$@"; }\n';
  const left = [...scripts];

  /** With `again`, the script of that index runs, even if it has run before. */
  async function next(variables = {}, exitCode = 0, again = undefined) {
    const script = scripts[again] ?? left[0];
    if (script === left[0]) left.shift();
    const env = { PATH, STORE: "s", LOGS: "l", REPO: "r", ...variables };
    const ended = await launch("bash", ["-euc", prelude + script], env).done;
    expect(ended.code, ended.stderr).toBe(exitCode);
    return ended;
  }
  async function latest(name = "r") {
    await restore(await stores.repository(name), local(path(`from-${name}`)));
    return stores.read(`from-${name}`);
  }
  function lose(...names) {
    for (const name of names) rmSync(path(name), { recursive: true });
  }

  await STORIES[heading]({ ...stores, next, latest, lose, logsOf, path, write, start });
  expect(left).toEqual([]);
});

test("the page has every disaster", () => {
  expect(Object.keys(SCRIPTS)).toEqual(Object.keys(STORIES));
});
