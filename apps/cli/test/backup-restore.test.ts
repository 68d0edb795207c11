import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { linesOf, scratch } from "./command-line.js";

const ISO = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
const BACKUP = "backup s r --no-encryption";

test("backup, list, verify, restore and detach", async () => {
  const { ok, json, run, names, path } = scratch();
  expect(await json("restore r t --if-backed-up")).toMatchObject({ code: 0, outcome: "skipped" });
  await ok("import s d", { input: linesOf(10) });
  expect(await ok(BACKUP)).toMatch(/Created the repository.*is attached/s);
  await ok("import s d", { input: linesOf(20) });
  const second = await json(`${BACKUP} --mode sharp`);
  expect(second).toMatchObject({ createdRepository: false, mode: "sharp", startedAt: ISO });
  const listing = await json("list r");
  const { position } = listing.backups[0];
  const [range] = listing.timelines[0].ranges;
  expect(range).toMatchObject({ from: { position, time: ISO }, until: ISO });
  expect(await json("verify r")).toMatchObject({ code: 0, backups: 2, records: 30 });

  expect(await ok("restore r t --dry-run")).toMatch(/Would restore/);
  expect(await json("restore r t --position 99")).toMatchObject({
    code: 1,
    error: { code: "OUT_OF_RANGE", details: { ranges: [{ until: ISO }] } },
  });
  expect(names()).toEqual(["r", "s"]);
  await ok("restore r t");
  expect(await ok("export t d")).toBe(linesOf(20));
  expect((await run("restore r t")).code).toBe(1);
  expect(await ok("restore r t --if-absent")).toMatch(/Nothing was done/);

  const inTokyo = new Date(Date.parse(range.from.time) + 9 * 3_600_000).toISOString().slice(0, -1);
  expect(await json(`restore r u --at ${inTokyo}`, { env: { TZ: "Asia/Tokyo" } })).toMatchObject({
    position,
    at: { time: range.from.time, readAs: expect.stringContaining("Asia/Tokyo") },
  });
  expect(await ok("export u d")).toBe(linesOf(10));

  await ok("backup s gone --no-encryption");
  rmSync(path("gone"), { recursive: true });
  const { remaining } = await json("detach s gone");
  expect(remaining).toMatchObject([{ location: path("r") }]);
  expect(await json(`detach s ${remaining[0].repository}`)).toMatchObject({ remaining: [] });
});

test("--if-absent needs the repository only where there is no store", async () => {
  const { ok, json, write } = scratch();
  write(
    "down.mjs",
    `const fail = () => { throw new Error("down"); };
    const objects = { create: fail, read: fail, stat: fail, list: fail, delete: fail };
    export default { schemes: { down: () => ({ location: "down://r", remote: true, objects }) } };`,
  );
  await ok("import s d", { input: linesOf(1) });
  const start = (target) =>
    json(`restore down://r ${target} --if-absent --if-backed-up --driver down.mjs`);
  expect(await start("s")).toMatchObject({ code: 0, outcome: "skipped", reason: "target-exists" });
  expect(await start("t")).toMatchObject({ code: 1, error: { code: "STORAGE_FAILED" } });
});

test("separate logs can move, and outlive the data", async () => {
  const { ok, json, path } = scratch();
  await ok("import s d --logs old", { input: linesOf(1) });
  renameSync(path("old"), path("l"));
  expect(await json(`${BACKUP} --logs l`)).toMatchObject({ error: { code: "WRONG_PAIRING" } });
  await ok(`${BACKUP} --logs l --moved`);
  await ok("import s d --logs l", { input: linesOf(5) });
  rmSync(path("s"), { recursive: true });
  expect(await ok("restore r t --surviving-logs l --logs m")).toMatch(/1 from the surviving logs/);
  expect(await ok("export t d --logs m")).toBe(linesOf(5));
});

test("another store needs --take-over", async () => {
  const { ok, json } = scratch();
  await ok("import s d", { input: linesOf(1) });
  await ok("import other d", { input: linesOf(2) });
  const first = await json(`${BACKUP} --no-attach`);
  expect(first.attached).toBe(false);
  expect((await json("backup other r --no-encryption")).error.code).toBe("FOREIGN_HISTORY");
  await ok("backup other r --no-encryption --take-over");
  await ok(`restore r t --timeline ${first.timeline} --backup ${first.id}`);
  expect(await ok("export t d")).toBe(linesOf(1));
});

test("damage exits with 3, and an incomplete restore can be run again", async () => {
  const { ok, json, path } = scratch();
  await ok("import s d", { input: linesOf(2000) });
  await ok(BACKUP);
  const files = readdirSync(path("r"), { recursive: true, withFileTypes: true })
    .filter((each) => each.isFile())
    .map((each) => `${each.parentPath}/${each.name}`)
    .map((name) => ({ name, bytes: readFileSync(name) }));
  const { name, bytes } = files.sort((a, b) => b.bytes.length - a.bytes.length)[0];
  writeFileSync(name, bytes.with(500, bytes[500] ^ 1));
  expect(await json("verify r")).toMatchObject({ code: 3, error: { code: "DAMAGED" } });
  expect(await json("restore r t")).toMatchObject({
    code: 3,
    error: { details: { incomplete: true } },
  });
  writeFileSync(name, bytes);
  await ok("restore r t --if-absent");
  expect(await ok("export t d")).toBe(linesOf(2000));

  for (const each of files.filter((file) => /\/r\/backups\//.test(file.name))) {
    writeFileSync(each.name, "damaged");
  }
  expect(await json("list r")).toMatchObject({ code: 3, problems: [expect.any(String)] });
});
