import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { backup, openRepository, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Database } from "../../harness/database.js";
import { scratch } from "../../harness/scratch.js";
import { failure, filesIn } from "../backup/scene.js";
import { PLAIN } from "../frozen/record.js";
import { SQL } from "../frozen/steps.js";
import { bucketOf } from "../frozen/thaw.js";
import { forgeContent, forgery, withForgery } from "./forgery.js";
import { choice, mutateBytes, mutateJson, pick } from "./mutations.js";
import { forAll, specimen, unlessRefused } from "./property.js";
import { STATE, withChecksum, withStateJson } from "./sealing.js";

const PAGE_BYTES = 512;

function rowsOf(file) {
  const database = new Database(file, { fileMustExist: true });
  try {
    return database.prepare("select * from notes").all();
  } catch (error) {
    // To SQLite a damaged WAL just ends early, which may be before the table was made.
    if (/no such table/.test(error.message)) return [];
    throw error;
  } finally {
    database.close();
  }
}

/** A database as a kill of its app leaves it: some commits are archived, some spooled, some only in the WAL. */
async function killedApp(alsoSpooled = "") {
  const path = scratch();
  const file = path("app.db");
  const app = new Database(file);
  app.exec(`pragma page_size = ${PAGE_BYTES}; pragma journal_mode = WAL; ${SQL[0]}`);
  const source = await sqlite(file);
  await backup(source, await openRepository(local(path("repository")), PLAIN), { attach: true });
  app.exec(SQL[1]).exec(alsoSpooled).exec(SQL[2]);
  await source.mark("spooled");
  await source.close();
  app.exec(SQL[3]).exec(SQL[4]);
  const saved = scratch();
  cpSync(path(), saved(), { recursive: true, filter: (each) => !each.endsWith("-shm") });
  app.close();

  /** Puts everything back, and changes one file. The database stays the same file on disk. */
  function reset(name, change) {
    for (const each of ["app.db-stillopen", "app.db-shm", "repository", "new"])
      rmSync(path(each), { recursive: true, force: true });
    writeFileSync(file, readFileSync(saved("app.db")));
    cpSync(saved(), path(), { recursive: true, filter: (each) => !each.endsWith("app.db") });
    writeFileSync(path(name), change(readFileSync(path(name))));
    // This file is read only to mend the state.
    if (name.endsWith("identity")) rmSync(path("app.db-stillopen/state"));
  }

  async function backUpAndRestore() {
    const repository = await openRepository(local(path("repository")), PLAIN);
    await backup(await sqlite(file), repository, { incremental: true });
    await restore(repository, await sqlite(path("new", "app.db")));
    return rowsOf(path("new", "app.db"));
  }
  return { file, names: filesIn(saved()), reset, backUpAndRestore };
}

const forgeState = (bytes, how) =>
  how.layer === "fields"
    ? withStateJson(bytes, (json) => mutateJson(json, how.json))
    : withChecksum(mutateBytes(bytes, how.bytes));

/** Changes a frame, and runs the WAL's checksum over it and all after it. */
function forgeWal(bytes, how) {
  const frameBytes = 24 + PAGE_BYTES;
  const wal = Buffer.from(bytes);
  const start = 32 + (how.frame % ((wal.length - 32) / frameBytes)) * frameBytes;
  mutateBytes(wal.subarray(start, start + frameBytes), how.bytes).copy(wal, start, 0, frameBytes);
  const word = (at) => (wal[3] & 1 ? wal.readUInt32BE(at) : wal.readUInt32LE(at));
  let [first, second] = [wal.readUInt32BE(24), wal.readUInt32BE(28)];
  for (let frame = 32; frame < wal.length; frame += frameBytes) {
    for (let at = frame; at < frame + frameBytes; at += at === frame ? 24 : 8) {
      first = (first + word(at) + second) >>> 0;
      second = (second + word(at + 4) + first) >>> 0;
    }
    wal.writeUInt32BE(first, frame + 16);
    wal.writeUInt32BE(second, frame + 20);
  }
  return wal;
}

const change = (bytes, how) => mutateBytes(bytes, how.bytes);

const changeHeader = (bytes, how) =>
  Buffer.concat([change(bytes.subarray(0, 100), how), bytes.subarray(100)]);

// Each case starts processes, so there are few of them outside the long suite.
describe("the next backup restores to what SQLite itself sees, or is refused", () => {
  test.each([
    ["its state file", /state$/, forgeState],
    ["its identity file", /identity$/, forgeState],
    ["its spool", /spool/, forgeContent],
    [
      "a spooled commit in pieces",
      /spool/,
      forgeContent,
      "create table zeros as select zeroblob(3e6)",
    ],
    ["its WAL", /-wal$/, forgeWal],
    ["a note or a hint", /stillopen\/.*(notes|hints)/, change],
    ["its header", /app.db$/, changeHeader],
  ])("after a change to %s", async (_, pattern, forge, alsoSpooled = undefined) => {
    const { file, names, reset, backUpAndRestore } = await killedApp(alsoSpooled);
    const wanted = names.filter((name) => pattern.test(name));
    expect(wanted).not.toEqual([]);
    const inputs = { file: choice, how: forgery, forged: fc.boolean() };
    await forAll(4, inputs, async ({ file: number, how, forged }) => {
      reset(pick(wanted, number), (bytes) => (forged ? forge : change)(bytes, how));
      const rows = await unlessRefused(backUpAndRestore);
      if (rows) expect(rows).toEqual(rowsOf(file));
    });
  });
});

test("the same scene restores when nothing is changed, and a newer state file is refused by name", async () => {
  const { reset, backUpAndRestore } = await killedApp();
  reset("app.db-wal", (bytes) => forgeWal(bytes, { frame: 0, bytes: { at: 0, remove: 0 } }));
  expect(await backUpAndRestore()).toEqual([
    { id: 1, text: "changed" },
    { id: 3, text: "three" },
  ]);
  reset("app.db-stillopen/state", (bytes) => {
    bytes.writeUInt32BE(99, STATE.format);
    return withChecksum(bytes);
  });
  expect((await failure(backUpAndRestore(), "NEWER_FORMAT")).message).toContain("version 99");
});

test("forged pages and log in a format 1 repository restore to committed rows, or are refused", () => {
  const path = scratch();
  const { files, record } = specimen("sqlite-repository", 1);
  const names = [...files.keys()].filter((name) => /^archive|part-/.test(name));
  return forAll(20, { file: choice, how: forgery }, async ({ file, how }) => {
    rmSync(path("new"), { recursive: true, force: true });
    const driver = await bucketOf(withForgery(files, pick(names, file), how));
    const target = await sqlite(path("new", "app.db"));
    if (await unlessRefused(async () => restore(await openRepository(driver, PLAIN), target)))
      expect(rowsOf(path("new", "app.db"))).toEqual(record.at(-1).rows);
  });
});
