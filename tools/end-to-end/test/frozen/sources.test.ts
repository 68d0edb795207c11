// What format 2 added: pieces, folders, groups, fleets, locks and standbys.
import {
  backup,
  freshness,
  list,
  openRepository,
  protect,
  prune,
  restore,
  verify,
} from "@stillopen/backup";
import { folder } from "@stillopen/folder";
import { sqlite } from "@stillopen/sqlite";
import { describe, expect, test } from "vitest";
import { closing } from "../../harness/scratch.js";
import { isSealed, storedBlocksOf } from "../bad-bytes/sealing.js";
import { contentsAt, frozenPath, PASSPHRASE, PLAIN, recordOf, treeOf, VERSIONS } from "./record.js";
import {
  bucketOf,
  copyOf,
  lockingBucketOf,
  readFiles,
  restored,
  restoredRows,
  restoredTree,
  returnToTimeOf,
  rowsOf,
} from "./thaw.js";

describe.each(VERSIONS.filter((version) => version >= 2))("format version %i", (version) => {
  const filesOf = (name) => readFiles(frozenPath(version, name));

  async function verified(name, options = PLAIN) {
    const repository = await openRepository(await bucketOf(filesOf(name)), options);
    await verify(repository);
    return { repository, record: recordOf(version, name) };
  }

  test("the samples have every codec, and every kind of object that a restore or a prune reads", () => {
    const files = filesOf("");
    const plain = [...files].filter(([name, bytes]) => isSealed(bytes) && !/encrypted/.test(name));
    const blocks = plain.flatMap(([, bytes]) => storedBlocksOf(bytes));
    expect(new Set(blocks.map(({ codec }) => codec))).toEqual(new Set([0, 1, 2, 3]));
    const kinds = "bundles epochs groups heartbeats locks marks pieces published removals names";
    for (const kind of [...kinds.split(" "), "spool"])
      expect([...files.keys()].join("\n")).toContain(`/${kind}/`);
  });

  test("a commit in pieces restores", async () => {
    const { repository, record } = await verified("sqlite-pieces");
    expect(await restoredRows(repository)).toEqual(record[0].rows);
  });

  test("a folder restores to each point", async () => {
    const { repository, record } = await verified("folder-repository");
    for (const { position, tree } of record)
      expect(await restoredTree(repository, { position })).toEqual(tree);
  });

  test("a folder's state gives up the commits that were not shipped, and goes on", async () => {
    const { path, repository } = await copyOf(version, "folder");
    const guard = closing(
      await protect(folder(path("uploads")), repository, { drillEvery: false }),
    );
    await guard.sync();
    await guard.close();
    for (const { position, tree } of recordOf(version, "folder"))
      expect(await restoredTree(repository, { position })).toEqual(tree);
    expect(await restoredTree(repository)).toEqual(treeOf(path("uploads")));
  });

  test("each group restores to its common point, and is pruned as one", async () => {
    const { repository, record } = await verified("group");
    async function expectGroup({ group, rows, tree }) {
      expect(await restoredRows(repository, { source: "app.db", backup: group })).toEqual(rows);
      expect(await restoredTree(repository, { source: "uploads", backup: group })).toEqual(tree);
    }
    await expectGroup(record[0]);
    await prune(repository, { keepLast: 1 });
    expect((await list(repository)).backups).toHaveLength(2);
    await expectGroup(record[1]);
  });

  test.each([
    ["fleet", PLAIN],
    ["fleet-encrypted", { passphrase: PASSPHRASE }],
  ])("%s has each source under its name, and its heartbeat", async (name, options) => {
    const { repository, record } = await verified(name, options);
    returnToTimeOf(record);
    for (const { source, rows } of record)
      expect(await restoredRows(repository, { source })).toEqual(rows);
    expect(await freshness(repository)).toMatchObject({
      protection: "stopped",
      sources: record.map(({ source }) => ({ source, deleted: source === "gone.db" })),
    });
  });

  test("a prune keeps what the lock record names", async () => {
    const record = recordOf(version, "locked-repository");
    returnToTimeOf(record);
    const driver = await lockingBucketOf(filesOf("locked-repository"));
    const repository = await openRepository(driver, PLAIN);
    await prune(repository, { keepLast: 1 });
    expect(await verify(repository)).toMatchObject({ backups: 2 });
    expect((await restored(repository, { mark: "mark 47" })).contents).toEqual(
      contentsAt(record, record[1].position),
    );
  });

  test("a standby that was killed is refreshed, and can then take over", async () => {
    const { path, repository } = await copyOf(version, "sqlite-standby");
    const [first, last] = recordOf(version, "sqlite-standby");
    expect(rowsOf(path("standby.db"))).toEqual(first.rows);
    await restore(repository, await sqlite(path("standby.db")), { refresh: true });
    expect(rowsOf(path("standby.db"))).toEqual(last.rows);
    await backup(await sqlite(path("standby.db")), repository);
    expect(await restoredRows(repository)).toEqual(last.rows);
  });
});
