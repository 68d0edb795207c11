import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  cpSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { backup, list, openRepository, restore, status } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { describe, expect, test } from "vitest";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { withStateJson } from "../../../tools/end-to-end/test/bad-bytes/sealing.js";
import { App, failure, PLAIN, scene } from "./scene.js";

/** By another process: closing a database's file in this one would drop the app's locks. */
function copyOf(folder) {
  const copy = scratch();
  execFileSync("cp", ["-a", `${folder()}/.`, copy()]);
  return copy("app.db");
}

async function backedUp() {
  const folder = scratch();
  const here = await scene(undefined, folder);
  return { ...here, folder, first: await backup(here.source, here.repository) };
}

/** A database of another app, or a new one of the same. */
const STRANGERS = [
  ["another app's database", (file) => new Database(file).exec("CREATE TABLE t (a)").close()],
  ["a new database of the same app", (file) => new App(file).close()],
];

describe("a folder that is copied with its state", () => {
  test.each([
    ["in the WAL that was followed", () => {}],
    ["in a later WAL", (app) => app.db.pragma("wal_checkpoint(TRUNCATE)") && app.commit()],
    ["and no WAL", (app) => app.close()],
    ["and a new table", (app) => app.db.exec("CREATE TABLE more (a)") && app.close()],
  ])("goes on, with commits that nobody saw %s", async (_, then) => {
    const { app, folder, repository, first, restored } = await backedUp();
    app.commit(2);
    then(app);
    const moved = await backup(await sqlite(copyOf(folder)), repository, { incremental: true });
    expect([moved.timeline, moved.parent]).toEqual([first.timeline, first.id]);
    expect(await restored()).toEqual(app.record);
  });

  test.each(STRANGERS)("does not vouch for %s", async (_, create) => {
    const { app, folder, repository, restored } = await backedUp();
    app.close();
    const file = copyOf(folder);
    rmSync(file);
    create(file);
    await failure(backup(await sqlite(file), repository), "FOREIGN_HISTORY");
    expect(await restored()).toEqual(app.record);
  });

  test("is refused once the original has shipped commits where the copy has a gap", async () => {
    const { app, folder, repository, guarding, restored } = await backedUp();
    await (await guarding()).close();
    app.close();
    const file = copyOf(folder);
    const guard = await guarding();
    app.commit();
    await guard.close();
    new Database(file).exec("DELETE FROM items").close();
    await failure(backup(await sqlite(file), repository), "FOREIGN_HISTORY");
    expect(await restored()).toEqual(app.record);
  });

  test("has another fingerprint, which a new database file does not change", async () => {
    const { app, file, folder, path, source, repository } = await backedUp();
    async function fingerprintOf(database) {
      const session = await database.openSession("watch");
      return session.state.fingerprint().finally(() => session.close());
    }
    app.close();
    const own = await fingerprintOf(source);
    expect(await fingerprintOf(await sqlite(copyOf(folder)))).not.toBe(own);
    await restore(repository, await sqlite(path("new.db")));
    rmSync(file);
    copyFileSync(path("new.db"), file);
    expect(await fingerprintOf(source)).toBe(own);
  });
});

describe("where the system has no birth times", () => {
  /** Makes the state as it would be there, with the inode that the file has now. */
  function forgetBirths(file) {
    const state = `${file}-stillopen/state`;
    function change(json) {
      const head = JSON.parse(json);
      head.identity.file = `${statSync(file, { bigint: true }).ino}:0`;
      head.identity.folder = head.identity.folder.replace(/:.*/, ":0");
      return Buffer.from(JSON.stringify(head));
    }
    writeFileSync(state, withStateJson(readFileSync(state), change));
  }

  test("a database goes on after a VACUUM that nobody saw", async () => {
    const { app, file, source, repository, restored } = await backedUp();
    app.commit(2);
    app.db.exec("VACUUM");
    app.close();
    forgetBirths(file);
    await backup(source, repository);
    expect(await restored()).toEqual(app.record);
  });

  test.each(STRANGERS)("%s that gets its inode is unknown", async (_, create) => {
    const { app, file, source, repository, restored } = await backedUp();
    app.close();
    rmSync(file);
    create(file);
    forgetBirths(file);
    await failure(backup(source, repository), "FOREIGN_HISTORY");
    expect(await restored()).toEqual(app.record);
  });
});

test("files that are not ours are passed over in the state folder, and stay", async () => {
  const { app, file, source, guarding, restored, ranges } = await scene();
  await (await guarding()).close();
  const state = `${file}-stillopen`;
  const strays = ["", ...readdirSync(state, { recursive: true })]
    .filter((name) => statSync(`${state}/${name}`).isDirectory())
    .flatMap((name) => ["Thumbs.db", ".DS_Store"].map((stray) => `${state}/${name}/${stray}`));
  for (const stray of strays) writeFileSync(stray, "x");
  const guard = await guarding();
  app.commit();
  await guard.close();
  expect((await status(source)).problems).toEqual([]);
  expect(strays.map((stray) => readFileSync(stray, "utf8")).join("")).toHaveLength(strays.length);
  expect(await ranges()).toHaveLength(1);
  expect(await restored()).toEqual(app.record);
});

// The first release made this folder: a backup, two marked commits that it did not ship, and then a
// commit that nobody saw, whose net change a `status` put in the spool.
test("a state folder of format 1 ships its backlog, and goes on across its gap", async () => {
  const path = scratch();
  cpSync(new URL("./format-1", import.meta.url), path(), { recursive: true });
  const repository = await openRepository(local(path("repository")), PLAIN);
  const [first] = (await list(repository)).backups;
  const { parent } = await backup(await sqlite(path("app.db")), repository, { incremental: true });
  expect(parent).toBe(first.id);
  for (const [mark, rows] of [
    ["two", [1, 2]],
    ["three", [1, 2, 3]],
    [undefined, [1, 2, 3, 4]],
  ]) {
    await restore(repository, await sqlite(path(`${mark}.db`)), { mark });
    const database = new Database(path(`${mark}.db`));
    expect(database.prepare("SELECT n FROM numbers").pluck().all()).toEqual(rows);
    database.close();
  }
});
