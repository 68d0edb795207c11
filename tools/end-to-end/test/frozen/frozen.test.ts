import { cpSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { backup, list, openRepository, prune, recover, status, verify } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { FORMAT_VERSION } from "@stillopen/objects/internal";
import { sqlite } from "@stillopen/sqlite";
import { openStore } from "@stillopen/store";
import { describe, expect, test } from "vitest";
import { scratch } from "../../harness/scratch.js";
import { blocksOf, isSealed, versionOf, withStateJson } from "../bad-bytes/sealing.js";
import {
  contentsAt,
  contentsOf,
  frozenPath,
  PASSPHRASE,
  PLAIN,
  recordOf,
  VERSIONS,
} from "./record.js";
import { bucketOf, readFiles, restored, restoredRows, returnToTimeOf } from "./thaw.js";

const optionsOf = (name) => (name.endsWith("encrypted") ? { passphrase: PASSPHRASE } : PLAIN);

const contentsFrom = async (...given) => (await restored(...given)).contents;

test("the format that this build writes is frozen", async () => {
  const driver = memory();
  await (await openStore(driver, PLAIN)).close();
  expect(VERSIONS).toContain(versionOf(await driver.objects.read("store", {})));
  expect(VERSIONS).toContain(FORMAT_VERSION);
});

describe.each(VERSIONS)("format version %i", (version) => {
  const thawed = (name) => bucketOf(readFiles(frozenPath(version, name)));

  /** It shows what was committed, takes a commit, and can be backed up. */
  async function expectWorkingStore(name, driver, options) {
    const contents = contentsAt(recordOf(version, name));
    expect(await contentsOf(openStore(driver, { ...options, readOnly: true }))).toEqual(contents);
    const store = await openStore(driver, options);
    await (await store.dataSet("accounts")).put("new", 1);
    contents.accounts['"new"'] = "1";
    const repository = await openRepository(memory(), PLAIN);
    await backup(store, repository);
    await store.close();
    expect(await contentsFrom(repository)).toEqual(contents);
  }

  test("a store on disk recovers the log that was not written back", async () => {
    const path = scratch();
    cpSync(frozenPath(version, "disk-store"), path(), { recursive: true });
    const storage = await local(path()).openStorage();
    const snapshot = await storage.snapshot();
    expect(snapshot.watermark).toBeLessThan(recordOf(version, "disk-store").at(-2).position);
    snapshot.release();
    await storage.close();
    await expectWorkingStore("disk-store", local(path()), {});
  });

  test.each(["bucket-store", "bucket-store-encrypted"])("%s works", async (name) => {
    await expectWorkingStore(name, await thawed(name), optionsOf(name));
  });

  const repositories = ["repository", "repository-encrypted"];
  if (version >= 2) repositories.push("repository-lz4");

  test.each(repositories)("%s restores to each point", async (name) => {
    const record = recordOf(version, name);
    const repository = await openRepository(await thawed(name), optionsOf(name));
    expect(await verify(repository)).toMatchObject({ backups: 3 });
    const { timelines, backups } = await list(repository);
    expect(timelines).toHaveLength(2);
    expect(backups.filter(({ parent }) => parent)).toHaveLength(1);
    for (const { id: timeline, ranges } of timelines) {
      for (let { position } = ranges[0].from; position <= ranges.at(-1).to.position; position++)
        expect(await contentsFrom(repository, { timeline, position })).toEqual(
          contentsAt(record, position),
        );
    }
    const { mark, position } = record.find((each) => each.mark);
    expect(await contentsFrom(repository, { mark })).toEqual(contentsAt(record, position));
    expect(await contentsFrom(repository)).toEqual(contentsAt(record));
  });

  async function expectEachMark(name, repository) {
    for (const { mark, rows } of recordOf(version, name))
      expect(await restoredRows(repository, { mark })).toEqual(rows);
  }

  test("a SQLite database restores to each mark", async () => {
    const repository = await openRepository(await thawed("sqlite-repository"), PLAIN);
    expect(await verify(repository)).toMatchObject({ backups: 2 });
    await expectEachMark("sqlite-repository", repository);
  });

  test("a store remembers its copies, and goes on with the backup that failed", async () => {
    const record = recordOf(version, "used-store");
    returnToTimeOf(record);
    const driver = await thawed("used-store");
    const { repositories, copies } = await status(driver, PLAIN);
    expect(repositories.map(({ location }) => location)).toContain("frozen://used-repository");
    expect(copies.at(-1)).toMatchObject({ kind: "hold", location: "nightly" });
    const repository = await openRepository(await thawed("used-repository"), PLAIN);
    await verify(repository);
    expect((await backup(driver, repository, PLAIN)).keptBytes).toBeGreaterThan(0);
    await prune(repository, { keepLast: 1 });
    expect(await contentsFrom(repository)).toEqual(contentsAt(record));
  });

  test("a copy that was made under a hold rolls forward", async () => {
    const copy = await thawed("held-copy");
    await recover(copy, { ...PLAIN, survivingLogs: await thawed("used-store") });
    expect(await contentsOf(openStore(copy, PLAIN))).toEqual(
      contentsAt(recordOf(version, "held-copy")),
    );
  });

  test("a SQLite database's state folder gives up the commits that were not shipped", async () => {
    const path = scratch();
    cpSync(frozenPath(version, "sqlite-database"), path(), { recursive: true });
    // The state knows its files by inode, and a copy would be another database.
    const fingerprintOf = (name) => {
      const { ino, birthtimeMs } = statSync(path(name), { bigint: true });
      return `${ino}:${birthtimeMs}`;
    };
    const adopt = (json) => {
      const head = JSON.parse(json);
      head.identity.file = fingerprintOf("app.db");
      head.identity.folder = fingerprintOf("app.db-stillopen");
      return Buffer.from(JSON.stringify(head));
    };
    const state = path("app.db-stillopen/state");
    writeFileSync(state, withStateJson(readFileSync(state), adopt));

    const repository = await openRepository(local(path("repository")), PLAIN);
    await backup(await sqlite(path("app.db")), repository, { incremental: true });
    await expectEachMark("sqlite-database", repository);
  });

  test("it holds no path or host name of the machine that made it", () => {
    for (const [name, bytes] of readFiles(frozenPath(version))) {
      const readable = isSealed(bytes) && !name.includes("encrypted");
      const text = Buffer.concat(readable ? blocksOf(bytes) : [bytes]).toString("latin1");
      expect(text, name).not.toMatch(/\/(tmp|home|root|var|Users)\/|stillopen-\w{6}\b/);
      // A handle's name. A cursor in a WAL looks like one with a longer end.
      for (const [, host] of text.matchAll(/([\w.-]+):\d+:[0-9a-f]{6}(?![0-9a-f]{10})/g))
        expect(host, name).toMatch(/frozen$/);
      for (const [, host] of text.matchAll(/process \d+ on ([\w.-]+)/g))
        expect(host, name).toMatch(/^frozen/);
    }
  });
});
