import { existsSync, rmSync } from "node:fs";
import { restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { parseAddress } from "../modules/arguments/address.js";
import { linesOf, scratch, until } from "./command-line.js";
import { pathWithCommand, scriptsOf } from "./docs-page.js";
import { FOLDER_DRIVER } from "./folder-driver.js";
import { storesIn } from "./stores.js";

/** Throws if a whole line is not JSON. */
const eventsOf = ({ stderr }) =>
  stderr
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

async function logged({ seen }, event, fields = {}) {
  await until(() => eventsOf(seen)).toContainEqual(expect.objectContaining({ event, ...fields }));
  return eventsOf(seen).find((each) => each.event === event);
}

test("waits for the store, serves metrics, and ships the tail on SIGTERM", async () => {
  const { start, json, path } = scratch();
  const { put, read, repository } = storesIn(path);
  const guard = start("protect s r --no-encryption --wait --metrics 0 --ship-every 1h --json");
  const { url } = await logged(guard, "metrics");
  const scrape = async () => (await fetch(url)).text();
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/metrics$/);
  await logged(guard, "waiting");
  const first = await scrape();
  expect(first).toMatch(/^stillopen_healthy 0$/m);
  for (const task of ["start", "shipping", "backup", "compact", "prune", "drill", "timeline"])
    expect(first).toContain(`stillopen_problems_total{task="${task}"} 0\n`);
  await put("s", { a: 1 });
  await logged(guard, "ready");
  await until(scrape).toMatch(/^stillopen_healthy 1$.*^stillopen_tasks_total{task="backup"} 1$/ms);
  expect((await fetch(new URL("/", url))).status).toBe(404);
  const taken = await json(`protect s r --metrics ${new URL(url).port}`);
  expect(taken).toMatchObject({ code: 1, error: { code: "LISTEN_FAILED" } });

  const position = await put("s", { b: 2 });
  guard.child.kill("SIGTERM");
  const { code, stdout } = await guard.done;
  expect([code, JSON.parse(stdout).position]).toEqual([0, position]);
  expect(eventsOf(guard.seen).at(-1)).toMatchObject({ event: "stopped", level: "info", position });
  await restore(await repository("r"), local(path("t")));
  expect(await read("t")).toEqual({ a: 1, b: 2 });
});

test("follows the schedule and the policy, and stops on SIGINT", async () => {
  const { start, path } = scratch();
  const { put } = storesIn(path);
  await put("s", { a: 1 });
  const schedule = "--incremental-every 50ms --drill-every 1s --prune-every 1s --full-every never";
  const copying = "--mode snapshot --rate-limit 1GB/s --scratch-limit 1GiB --compact-every 1h";
  const guard = start(`protect s r --no-encryption --keep-last 2 ${schedule} ${copying}`);
  const { id } = await logged(guard, "backup", { mode: "snapshot" });
  await put("s", { b: 2 });
  await logged(guard, "backup", { parent: id });
  await logged(guard, "drill");
  await logged(guard, "prune");
  guard.child.kill("SIGINT");
  expect(await guard.done).toMatchObject({ code: 0, stdout: "" });
});

test("rides out an outage at the start, and fails if one keeps the tail from being shipped", async () => {
  const { start, write, path } = scratch({ DOWN_WHILE: "down" });
  const { put } = storesIn(path);
  await put("s", { a: 1 });
  write("d.mjs", FOLDER_DRIVER);
  write("down", "");
  const line = "protect s far://r --no-encryption --driver d.mjs";
  const guard = start(`${line} --request-attempts 1 --request-timeout 1min`);
  expect((await logged(guard, "problem", { task: "start" })).error.code).toBe("UNAVAILABLE");
  rmSync(path("down"));
  await logged(guard, "ready");
  write("down", "");
  await put("s", { b: 2 });
  await logged(guard, "problem", { task: "shipping" });
  guard.child.kill("SIGTERM");
  expect((await guard.done).code).toBe(1);
  expect(eventsOf(guard.seen).at(-1)).toMatchObject({ event: "failed", level: "error" });

  const stuck = start(`${line} --request-attempts 100000 --stop-timeout 10ms --metrics 0`);
  await logged(stuck, "metrics");
  stuck.child.kill("SIGTERM");
  expect((await stuck.done).code).toBe(1);
});

test("refuses at once what no retry would mend", async () => {
  const { json, start, path } = scratch();
  const { put, backUp } = storesIn(path);
  await Promise.all([put("s", { a: 1 }), put("other", { b: 2 })]);
  await backUp("other");
  expect(await json("protect typo r")).toMatchObject({
    code: 1,
    error: { code: "STORE_NOT_FOUND" },
  });
  expect(await json("protect s r")).toMatchObject({ code: 1, error: { code: "FOREIGN_HISTORY" } });
  await logged(start("protect s r --take-over"), "ready");
});

test("the container guide's script serves a first deploy, and then a new disk", async () => {
  const { launch, write, path } = scratch({ STILLOPEN_PASSPHRASE: "secret" });
  write("entry", scriptsOf("guides/container.md")["Settings from the environment"][0]);
  write("first", linesOf(3));
  const env = { PATH: pathWithCommand(path("bin")), STORE: "s", REPO: "r" };
  const deploy = (app) => launch("bash", ["entry", "sh", "-c", app], env);
  const lastWords = "stillopen import s d first; exit 0";
  const first = deploy(`trap '${lastWords}' TERM; touch up; while sleep 0.1; do :; done`);
  await until(() => existsSync(path("up")) && first.seen.stderr).toMatch(/"waiting"/);
  first.child.kill("SIGTERM");
  expect(await first.done).toMatchObject({ code: 0 });

  rmSync(path("s"), { recursive: true });
  const second = await deploy("stillopen export s d; exit 7").done;
  expect(second).toMatchObject({ code: 7, stdout: expect.stringContaining(linesOf(3)) });
});

test("metrics are on loopback unless a host is given", () => {
  const hosts = ["9464", ":9464", "0.0.0.0:9464", "[::1]:9464"].map(
    (text) => parseAddress(text).host,
  );
  expect(hosts).toEqual(["127.0.0.1", "127.0.0.1", "0.0.0.0", "::1"]);
  for (const text of ["", "localhost", "70000", "::1:80"])
    expect(() => parseAddress(text)).toThrow();
});
