import { cpSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { scratch } from "./command-line.js";
import { insert, remove, valuesIn, valuesOf } from "./tenants.js";

const SECRET = { STILLOPEN_PASSPHRASE: "secret" };
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true }).filter((name) => statSync(`${folder}/${name}`).isFile());

test("a pattern is backed up beside an earlier source, and each is listed, pruned and restored", async () => {
  const { ok, json, path, write } = scratch(SECRET);
  const tenants = { "acme.db": ["a"], "eu/Müller & Co.db": ["m"] };
  for (const [name, values] of Object.entries(tenants)) insert(path("tenants", name), ...values);
  write("tenants/notes.txt", "no database");
  insert(path("main.db"), "first");
  await ok("backup sqlite:main.db r");
  const both = "backup sqlite:main.db sqlite:tenants/**/*.db r";
  await ok(both);
  const at = new Date().toISOString();
  insert(path("tenants/later.db"), "l");
  await ok(both);

  for (const name of filesIn(path("r")))
    expect(name + readFileSync(path("r", name), "latin1")).not.toContain("acme");
  const { removed } = await json("prune r --keep-last 1 --source acme.db");
  expect(removed.map(({ source }) => source)).toEqual(["acme.db"]);
  const { backups } = await json("list r");
  expect(backups.map(({ source }) => source).join()).toBe(
    "main.db,main.db,main.db,acme.db,eu/Müller & Co.db,eu/Müller & Co.db,later.db",
  );
  expect(await json("verify r")).toMatchObject({ code: 0, backups: 7 });
  expect(await json("restore r sqlite:x.db")).toMatchObject({
    error: { code: "AMBIGUOUS_TIMELINE" },
  });
  expect((await json("restore r sqlite:x.db --source acne.db")).error.hint).toContain('"acme.db"');
  await ok("restore r all --all");
  expect(valuesIn(path("all"))).toEqual({ ...tenants, "later.db": ["l"], "main.db": ["first"] });
  const past = await json(["restore", "r", "sqlite:past/later*", "--all", "--at", at]);
  expect(past.error.code).toBe("OUT_OF_RANGE");
  const locked = await json("status r", { env: { STILLOPEN_PASSPHRASE: "" } });
  expect([locked.code, locked.sources.length]).toEqual([0, 4]);
});

test("a name passes to a new database in the same folder, and never to an empty one on a new volume", async () => {
  const { ok, json, path } = scratch();
  const backup = "backup sqlite:tenants/*.db r --no-encryption";
  insert(path("tenants/a.db"), "old");
  const [old] = (await json(backup)).backups;
  remove(path("tenants/a.db"));
  rmSync(path("tenants/a.db-stillopen"), { recursive: true });
  insert(path("tenants/a.db"), "new");
  await ok(backup);
  await ok(`restore r sqlite:old.db --timeline ${old.timeline}`);
  expect(valuesOf(path("old.db"))).toEqual(["old"]);

  for (const name of ["a.db", "b.db"]) insert(path("volume", name), "empty");
  const { error } = await json("backup sqlite:volume/*.db r");
  expect(error.details.failures).toMatchObject([{ source: "a.db", code: "FOREIGN_HISTORY" }]);
  await ok("restore r all --all");
  expect(valuesIn(path("all"))).toEqual({ "a.db": ["new"], "b.db": ["empty"] });
});

test("one source's objects do not open as another's, and a lost name hides no source", async () => {
  const { ok, json, path } = scratch(SECRET);
  for (const name of ["a.db", "b.db"]) insert(path("tenants", name), name);
  await ok("backup sqlite:tenants/*.db r");
  const [one, other] = readdirSync(path("r/sources/names"));
  rmSync(path("r/sources/names", one), { recursive: true });
  expect((await json("verify r")).error.message).toContain("The record that names source");
  await ok("restore r all --all");
  expect(valuesIn(path("all"))).toEqual({ "a.db": ["a.db"], "b.db": ["b.db"] });

  rmSync(path("r/sources", other), { recursive: true });
  cpSync(path("r/sources", one), path("r/sources", other), { recursive: true });
  const { code, error } = await json("restore r mixed --all");
  expect([code, error.details.results.length]).toEqual([3, 1]);
});
