import {
  copyFileSync,
  cpSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { crc32 } from "node:zlib";
import { backup, list, protect, restore, status } from "@stillopen/backup";
import { Ledger } from "@stillopen/core";
import { sqlite } from "@stillopen/sqlite";
import { describe, expect, test } from "vitest";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { closing } from "../../../tools/end-to-end/harness/scratch.js";
import { filesIn } from "../../../tools/end-to-end/test/backup/scene.js";
import { journalOf } from "./journal.js";
import { App, failure, followerOf, hasEnded, LISTS_PROCESSES, scene, until } from "./scene.js";

/** A database that was protected for a few commits, and is not now. */
async function stopped() {
  const here = await scene();
  const guard = await here.guarding();
  const record = here.app.commit(3);
  await guard.close();
  const resume = async () => (await here.guarding()).close();
  return { ...here, record, position: guard.position, resume };
}

/** Another database of the same shape, closed. */
const paddingOf = (bytes) => `CREATE TABLE padding AS SELECT zeroblob(${bytes})`;

function otherDatabase(path, bytes = 0) {
  const other = new App(path("other.db"));
  other.db.exec(paddingOf(bytes));
  other.commit(9);
  other.close();
  return other;
}

describe("after a time with no follower", () => {
  test.each([
    ["nothing changed but a checkpoint", (app) => app.close()],
    ["the same WAL went on", (app) => app.commit(4) && app.db.pragma("wal_checkpoint(PASSIVE)")],
    ["a new WAL began on the known file", (app) => app.close() ?? app.commit(4)],
  ])("there is no gap if %s", async (_, meanwhile) => {
    const { app, record, position, resume, ranges, restored, repository } = await stopped();
    meanwhile(app);
    await resume();
    expect(await ranges()).toEqual([[2, position + app.record.length - record.length]]);
    expect((await list(repository)).backups).toHaveLength(1);
    expect(await restored()).toEqual(app.record);
  });

  test("there is no gap if the app only set a pragma to the value that it had", async () => {
    const { app, resume, ranges, restored } = await stopped();
    app.close();
    app.db.pragma("user_version = 0");
    app.close();
    await resume();
    expect(await ranges()).toHaveLength(1);
    expect(await restored()).toEqual(app.record);
  });

  test("there is no gap if the file was only padded, as SQLite does for a chunk size", async () => {
    const { app, file, resume, ranges, restored } = await stopped();
    app.close();
    truncateSync(file, 2 ** 20);
    await resume();
    expect(await ranges()).toHaveLength(1);
    expect(await restored()).toEqual(app.record);
  });

  test("the log tells a gap of its own making from log that was retired", async () => {
    const { app, source, repository, position, resume, restored } = await stopped();
    app.commit();
    app.close();
    const session = closing(await source.openSession("watch"));
    const [pin] = await new Ledger(session.state.notes).attachments();
    const firstAfter = (point) =>
      session.log
        .read(point, position + 2)
        [Symbol.asyncIterator]()
        .next();
    expect((await failure(firstAfter(pin), "RETIRED")).details).toEqual({ gapAfter: position });
    expect((await failure(firstAfter({ ...pin, position: 1 }), "RETIRED")).details).toEqual({});
    await resume();
    expect((await list(repository)).backups.at(-1).parent).toBeDefined();
    expect(await restored()).toEqual(app.record);
  });

  test.each([
    ["truncated", (app) => app.db.pragma("wal_checkpoint(TRUNCATE)")],
    ["reset and written to", (app) => app.db.pragma("wal_checkpoint(RESTART)") && app.commit(30)],
    ["removed", (app) => app.close()],
  ])("a WAL that was %s gives a new base and a gap", async (_, meanwhile) => {
    const { app, record, position, resume, ranges, restored, repository } = await stopped();
    app.commit(2);
    meanwhile(app);
    await resume();
    const [first, second, ...more] = await ranges();
    expect([first, more]).toEqual([[2, position], []]);
    expect(second[0]).toBeGreaterThan(position + 1);
    await failure(restored({ position: position + 1 }), "OUT_OF_RANGE");
    const at = (await list(repository)).timelines[0].ranges[0].until + 1;
    const { hint } = await failure(restored({ at }), "OUT_OF_RANGE");
    expect(hint).toMatch(new RegExp(`give --position ${position} in place.*no log from there`));
    expect(await restored({ position })).toEqual(record);
    expect(await restored()).toEqual(app.record);
  });

  test("an unseen commit is a gap even if the new WAL rewrites all of its pages", async () => {
    const { app, resume, ranges } = await stopped();
    app.db.pragma("user_version = 1");
    app.close();
    app.db.pragma("user_version = 2");
    await resume();
    expect(await ranges()).toHaveLength(2);
  });

  test("an unseen change that leaves its page's CRC as it was is in the next increment", async () => {
    const { app, path, source, repository } = await scene();
    const sealed = (text) => {
      const bytes = Buffer.from(`${text}....`);
      bytes.writeUInt32LE(crc32(text), text.length);
      return bytes;
    };
    app.db.exec("CREATE TABLE sealed (bytes)");
    app.db.prepare("INSERT INTO sealed VALUES (?)").run(sealed("old"));
    await backup(source, repository);
    app.db.prepare("UPDATE sealed SET bytes = ?").run(sealed("new"));
    app.close();
    expect((await backup(source, repository, { incremental: true })).parent).toBeDefined();
    await restore(repository, await sqlite(path("new.db")));
    const db = new Database(path("new.db"));
    expect(db.prepare("SELECT bytes FROM sealed").pluck().get()).toEqual(sealed("new"));
    db.close();
  });

  test("commits that a power cut took back are kept, and their positions are not used again", async () => {
    const { app, file, path, guarding, ranges, restored } = await scene();
    app.close();
    copyFileSync(file, path("synced.db"));
    const guard = await guarding();
    const shipped = app.commit(3);
    await guard.close();
    app.close();
    copyFileSync(path("synced.db"), file);
    app.record.length = 3;
    app.commit();
    await (await guarding()).close();
    expect(await ranges()).toHaveLength(2);
    expect(await restored({ position: guard.position })).toEqual(shipped);
    expect(await restored()).toEqual(app.record);
  });
});

describe("a used repository refuses", () => {
  test("a database that has lost its state folder", async () => {
    const { app, file, source, repository, restored } = await stopped();
    rmSync(`${file}-stillopen`, { recursive: true });
    await failure(protect(source, repository), "FOREIGN_HISTORY");
    app.commit();
    await backup(source, repository, { takeOver: true });
    expect(await restored()).toEqual(app.record);
  });

  test("a new database at the old one's path", async () => {
    const { app, file, record, source, repository, restored } = await stopped();
    app.close();
    rmSync(file);
    new App(file).commit();
    await failure(backup(source, repository), "FOREIGN_HISTORY");
    expect(await restored()).toEqual(record);
  });

  test("a copy that went its own way, but not one that was only moved", async () => {
    const { app, file, path, source, repository, restored } = await stopped();
    app.close();
    for (const suffix of ["", "-stillopen"])
      cpSync(file + suffix, path(`moved.db${suffix}`), { recursive: true });
    const moved = await backup(await sqlite(path("moved.db")), repository);
    expect(moved.warnings).toEqual([]);
    app.commit();
    await failure(backup(source, repository), "FOREIGN_HISTORY");
    expect(await restored()).toEqual(app.record.slice(0, -1));
  });
});

test("another file beside the old one's WAL is refused, and left as it is", async () => {
  const { app, file, path, source, repository } = await stopped();
  const wal = readFileSync(`${file}-wal`);
  app.close();
  otherDatabase(path);
  const bytes = readFileSync(path("other.db"));
  renameSync(path("other.db"), file);
  writeFileSync(`${file}-wal`, wal);
  const error = await failure(backup(source, repository), "DAMAGED");
  expect(error.message).toContain("the old file's");
  expect(readFileSync(file).equals(bytes)).toBe(true);
});

describe("while it is protected", () => {
  test.runIf(LISTS_PROCESSES)("a file that takes its place is left alone", async () => {
    const { app, file, path, guarding, restored } = await scene();
    const guard = await guarding();
    app.db.pragma("wal_checkpoint(TRUNCATE)");
    app.close();
    const follower = await followerOf(file);
    const other = otherDatabase(path);
    renameSync(other.file, file);
    await until(() => hasEnded(follower));
    await failure(guard.sync(), "FOREIGN_HISTORY");
    expect(journalOf(file)).toEqual(other.record);
    expect(await restored()).toEqual(app.record);
  });

  test.each([
    ["smaller", 200_000, 0],
    ["larger", 0, 200_000],
  ])("a %s file that is copied over it gives a gap", async (_, ownBytes, otherBytes) => {
    const { app, file, path, guarding, restored, ranges } = await scene();
    const guard = await guarding();
    app.db.exec(paddingOf(ownBytes));
    app.db.pragma("wal_checkpoint(TRUNCATE)");
    app.close();
    const { position } = await guard.sync();
    const other = otherDatabase(path, otherBytes);
    writeFileSync(file, readFileSync(other.file), { flag: "r+" });
    await guard.sync();
    expect(await ranges()).toHaveLength(2);
    expect(await restored()).toEqual(other.record);
    expect(await restored({ position })).toEqual(app.record);
  });

  test.runIf(LISTS_PROCESSES).each(["the same", "another"])(
    "a hidden change fails one backup, by %s follower, and then gives a gap",
    async (which) => {
      const { app, file, path, source, repository, guarding, restored, ranges } = await scene();
      const guard = await guarding();
      app.db.exec(paddingOf(200_000));
      app.db.pragma("wal_checkpoint(TRUNCATE)");
      app.close();
      utimesSync(file, 1, 1);
      const { position } = await guard.sync();
      const other = otherDatabase(path);
      const follower = await followerOf(file);
      process.kill(follower, "SIGSTOP");
      writeFileSync(file, readFileSync(other.file), { flag: "r+" });
      utimesSync(file, 1, 1);
      process.kill(follower, "SIGCONT");
      const reader = which === "another" ? closing(await sqlite(file)) : source;
      const error = await failure(backup(reader, repository), "DAMAGED");
      expect(error.message).toContain("is not what SQLite committed");
      await guard.sync();
      expect(await ranges()).toHaveLength(2);
      expect(await restored()).toEqual(other.record);
      expect(await restored({ position })).toEqual(app.record);
    },
  );
});

describe("damage in the state folder", () => {
  const lastSegmentOf = (file) =>
    `${file}-stillopen/${filesIn(`${file}-stillopen`).findLast((name) => name.includes("spool"))}`;

  test("a torn tail of the spool is dropped", async () => {
    const { app, file, resume, ranges, restored } = await stopped();
    writeFileSync(lastSegmentOf(file), Buffer.alloc(100, 7), { flag: "a" });
    app.commit();
    await resume();
    expect(await ranges()).toHaveLength(1);
    expect(await restored()).toEqual(app.record);
  });

  test("a spool that has lost published commits gives a gap", async () => {
    const { app, file, record, position, resume, ranges, restored } = await stopped();
    const segment = lastSegmentOf(file);
    truncateSync(segment, statSync(segment).size - 1);
    app.commit();
    await resume();
    expect(await ranges()).toHaveLength(2);
    expect(await restored({ position })).toEqual(record);
    expect(await restored()).toEqual(app.record);
  });

  test("a spool that rots under protect gives a gap, and not a standstill", async () => {
    const { app, file, source, guarding, ranges, restored } = await scene();
    const guard = await guarding({ shipEvery: "1h" });
    const before = app.commit(2);
    const { position } = await source.mark("sound");
    const soundBytes = statSync(lastSegmentOf(file)).size;
    app.commit();
    await source.mark("rotten");
    const bytes = readFileSync(lastSegmentOf(file));
    bytes[soundBytes + 100] ^= 1;
    writeFileSync(lastSegmentOf(file), bytes, { flag: "r+" });
    await guard.sync();
    expect(await ranges()).toHaveLength(2);
    expect(await restored({ position })).toEqual(before);
    expect(await restored()).toEqual(app.record);
  });

  test("an increment is right after a copy took pages from commits that were then lost", async () => {
    const { app, file, path, source, repository, restored } = await scene();
    app.db.exec("CREATE TABLE filler AS SELECT zeroblob(1e4) AS bytes");
    app.close();
    copyFileSync(file, path("synced.db"));
    const change = "UPDATE filler SET bytes = randomblob(1e4)";
    const onProgress = ({ step }) => step === "control-record" && app.db.exec(change);
    await backup(source, repository, { onProgress });
    app.close();
    copyFileSync(path("synced.db"), file);
    truncateSync(lastSegmentOf(file), 0);
    await backup(source, repository, { incremental: true });
    expect(await restored()).toEqual(app.record);
  });

  test.each([
    ["damaged", (state) => writeFileSync(state, "x", { flag: "a" })],
    ["gone", (state) => rmSync(state)],
  ])("a state file that is %s costs a gap, and no commit before it", async (how, spoil) => {
    const { app, file, source, resume, ranges, restored } = await stopped();
    const unshipped = app.commit();
    await source.mark("unshipped");
    spoil(`${file}-stillopen/state`);
    if (how === "damaged")
      expect((await failure(status(source), "DAMAGED")).message).toContain("stillopen/state");
    app.commit();
    await resume();
    expect(await ranges()).toHaveLength(2);
    expect(await restored({ mark: "unshipped" })).toEqual(unshipped);
    expect(await restored()).toEqual(app.record);
  });
});
