import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { runDemo, scratchFolder, startDemo } from "./run-demo.js";

test("--help names the flags", async () => {
  const { code, stdout } = await runDemo(["--help"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/--to.*--store.*--logs.*azurite/s);
});

test.each([
  [["--stoer", "x"], "unknown option '--stoer'"],
  [["--to"], "argument missing"],
  [["stray"], "too many arguments"],
  [["--to", "--logs"], "--to needs a location"],
  [["--logs", ""], "--logs needs a location"],
  [["--store", "new/folder", "--to", "gs://me:secret@bucket"], "--to needs a location"],
  [["--to", "az://container?sig=secret"], "query has an unknown setting"],
  [["--store", join(import.meta.filename, "x")], "--store names a folder that cannot be used"],
])("refuses %j and leaves nothing", async (flags, message) => {
  const { code, stderr, folder } = await runDemo(flags);
  expect(stderr).toContain(message);
  expect(stderr).not.toContain("secret");
  expect(code).toBe(2);
  expect(readdirSync(folder)).toEqual([]);
});

test.each([
  ["Ctrl-C", 130, "Interrupted", ({ child }) => process.kill(-child.pid, "SIGINT")],
  ["an updater's crash", 1, "ended early", (_, pids) => process.kill(pids[0], "SIGKILL")],
])("cleans up after %s", async (_, code, message, end) => {
  const mine = scratchFolder();
  writeFileSync(join(mine, "data"), "the user's");
  const demo = startDemo(["--store", mine, "--logs", "new/folder"]);
  const updaters = () => [...demo.stdout.matchAll(/\(process (\d+)\)/g)].map(([, pid]) => +pid);
  await vi.waitFor(() => expect(updaters()).toHaveLength(4), { timeout: 100_000 });
  expect(readdirSync(mine)).toHaveLength(2);

  end(demo, updaters());

  expect(await demo.ended).toEqual([code, null]);
  expect(demo.stderr).toContain(message);
  expect(readdirSync(mine)).toEqual(["data"]);
  expect(readdirSync(demo.folder)).toEqual([]);
  // Nothing is left in its process group, once the system has collected the dead.
  const probe = () => process.kill(-demo.child.pid, 0);
  await vi.waitFor(() => expect(probe).toThrow("ESRCH"), { timeout: 30_000 });
});
