import { cpSync, rmSync } from "node:fs";
import { backup, openRepository, protect, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { parseRate, parseSize } from "../modules/arguments/amounts.js";
import { linesOf, scratch } from "./command-line.js";
import { storesIn } from "./stores.js";

test("increments are listed, folded, pruned and drilled", async () => {
  const { ok, json, path } = scratch();
  const { put, read, repository } = storesIn(path);
  await put("s", { a: 1, b: 1 });
  const line = "backup s r --no-encryption --incremental --rate-limit 1GB --scratch-limit 1GiB";
  expect(await ok(line)).toMatch(/a full backup, not an increment, because \w/);
  await put("s", { a: 2 });
  const increment = await json(`${line} --mode snapshot`);
  expect(increment).toMatchObject({ mode: "snapshot", parent: expect.any(String) });
  expect(await ok("list r")).toMatch(new RegExp(`●━+○ current.*${increment.id}\\+`, "s"));
  const folded = await json(`fold r --backup ${increment.id}`);
  expect(folded).toMatchObject({ links: 2, position: increment.position });

  expect((await json("prune r")).code).toBe(2);
  const rules = ["last", "hourly", "daily", "weekly", "monthly", "yearly"].map(
    (rule) => `--keep-${rule} 1`,
  );
  const planned = await json(
    `prune r ${rules.join(" ")} --keep-within 1d --abandoned-after 2d --dry-run`,
  );
  expect(planned).toMatchObject({ code: 0, dryRun: true });
  expect(await ok("prune r --keep-last 1")).toMatch(
    new RegExp(`^Removed 2 backups.*Kept 1 backup.*${folded.id}`, "s"),
  );
  expect((await json("verify r --drill")).drills).toMatchObject([{ backup: folded.id }]);
  await restore(await repository("r"), local(path("t")));
  expect(await read("t")).toEqual({ a: 2, b: 1 });
});

test("several stores at one point, and chosen data sets", async () => {
  const { ok, json, path } = scratch();
  const { put, read, using } = storesIn(path, { two: "l" });
  await Promise.all([put("one", { a: 1 }), put("two", { b: 2 })]);
  await put("two", { c: 3 }, "extra");
  const { backups } = await json("backup one two r --no-encryption --logs one --logs l");
  expect(backups).toMatchObject([
    { source: "one", mode: "snapshot" },
    { source: "two", group: backups[0].group },
  ]);
  expect(await ok("list r")).toContain(backups[0].group);
  await ok(`restore r t --source two --data-set extra --backup ${backups[0].group}`);
  expect(await using("t", (store) => store.listDataSets())).toEqual([{ name: "extra", count: 1 }]);
  expect(await read("t", "extra")).toEqual({ c: 3 });
  const some = await json("backup two r --logs l --data-set extra");
  expect(some).toMatchObject({ partial: true, dataSets: [{ name: "extra" }] });
  // Nothing of t is in the repository, so replacing it takes --take-over.
  await ok("restore r t --replace --source one --take-over");
  expect(await read("t")).toEqual({ a: 1 });
});

test("an unlogged import is whole or nothing, and a restore through it exits 3", async () => {
  const { ok, json, run, path } = scratch();
  const { put, read, backUp, using } = storesIn(path);
  await put("s", { a: 1 });
  await put("s", { old: 1 }, "bulk");
  await backUp("s");
  await using("s", (store) => store.hold(() => cpSync(path("s"), path("c"), { recursive: true })));
  for (const input of [`${linesOf(3)}oops\n`, ""]) {
    const refused = await run("import s bulk --unlogged", { input });
    expect(refused).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Nothing was imported/),
    });
  }
  expect(await read("s", "bulk")).toEqual({ old: 1 });
  await ok("import s bulk --unlogged", { input: linesOf(2) });
  expect(await read("s", "bulk")).toEqual({ 0: "v0", 1: "v1" });

  expect(await run("restore r t --surviving-logs s")).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/^Restored/),
    stderr: expect.stringMatching(/Error: .*"bulk"[^\n]*since\.\nHint/),
  });
  expect(await read("t")).toEqual({ a: 1 });
  expect(await json("recover c --surviving-logs s")).toMatchObject({
    code: 3,
    error: { code: "RECOVERY_PENDING", details: { result: { position: expect.any(Number) } } },
  });
});

test("status exits 1 when there is too much lag, and compact merges what was shipped", async () => {
  const { ok, json, run, path } = scratch();
  const { put, using, repository } = storesIn(path);
  await using("s", async (store) => {
    const accounts = await store.dataSet("accounts");
    const guard = await protect(store, await repository("r"));
    for (let key = 0; key < 5; key++) await accounts.put(key, key).then(() => guard.sync());
    await guard.close();
  });
  await put("s", { a: 1 });
  expect(await json("status s --max-lag 1h")).toMatchObject({
    code: 0,
    repositories: [{ backlog: 1 }],
  });
  expect(await run("status s --max-lag 1ms")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/is unhealthy.\nProblem: .*lacks commits/),
  });
  expect(await ok("compact r")).toMatch(/^Wrote 1 log object and removed/);
  await ok("status s --max-lag 1h --repository r");
  rmSync(path("r", "archive"), { recursive: true });
  expect(await run("status s --max-lag 1h --repository r")).toMatchObject({ code: 1 });
});

test("passphrase takes the new one from a file or the environment", async () => {
  const { ok, json, write, path } = scratch({ STILLOPEN_PASSPHRASE: "first" });
  await storesIn(path).put("s", { a: 1 });
  const open = (passphrase) => openRepository(local(path("r")), { passphrase });
  await backup(local(path("s")), await open("first"));
  write("p", "second\n");
  await ok("passphrase r --new-passphrase-file p");
  await ok("passphrase r --passphrase-file p", { env: { STILLOPEN_NEW_PASSPHRASE: "third" } });
  await expect(open("second")).rejects.toMatchObject({ code: "WRONG_PASSPHRASE" });
  expect(await json("get r accounts a", { env: { STILLOPEN_PASSPHRASE: "third" } })).toMatchObject({
    value: 1,
  });
});

test("sizes", () => {
  expect(["100", "2kB", "1.5 MiB"].map(parseSize)).toEqual([100, 2000, 1.5 * 2 ** 20]);
  expect(parseRate("20MB/s")).toBe(20e6);
  for (const text of ["", "0", "-1MB", "10 parsecs", "10M", "MB"])
    expect(() => parseSize(text)).toThrow(/Give a size/);
});
