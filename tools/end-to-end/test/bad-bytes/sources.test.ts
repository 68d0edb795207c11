// The repositories of databases, folders, groups and fleets, and what only some repositories have.

import { writeFileSync } from "node:fs";
import {
  compact,
  diff,
  freshness,
  list,
  log,
  openRepository,
  prune,
  restore,
  verify,
} from "@stillopen/backup";
import { SIZES } from "@stillopen/core/internal";
import { memory } from "@stillopen/driver-kit";
import { openStore } from "@stillopen/store";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  NoticeReader,
  writeNotice,
} from "../../../../packages/backup/modules/repository/notices.js";
import { namesIn } from "../cloud/bucket.ts";
import { contentsAt, contentsOf, PLAIN } from "../frozen/record.js";
import {
  bucketOf,
  lockingBucketOf,
  readFiles,
  restored,
  restoredRows,
  restoredTree,
  returnToTimeOf,
} from "../frozen/thaw.js";
import { scene as levelScene } from "../sources/scene.js";
import { change, forgery, withChange, withForgery } from "./forgery.js";
import { choice, pick } from "./mutations.js";
import { forAll, kindsIn, specimen, unlessRefused } from "./property.js";
import { storedBlocksOf } from "./sealing.js";

/** In a part of a run, that is its index. */
const lastBlockOf = (files, name) => storedBlocksOf(files.get(name)).length - 1;

async function readLastCommit(repository) {
  const { commits } = await log(repository);
  if (commits.length === 0) return;
  const changed = await diff(repository, commits.at(-1).position);
  try {
    for await (const _ of changed.changes());
  } finally {
    await changed.close();
  }
}

const UPKEEP = [list, verify, freshness, compact, (from) => prune(from, { keepLast: 1 })];

/**
 * Mutates each kind of object that matches. `read` restores the point that a line of the record stands
 * for, and gives what it found and what that line has. Then one of `others` reads the repository.
 */
function eachKind(name, pattern, runs, read, others = UPKEEP) {
  const { files, record } = specimen(name);
  const kinds = kindsIn(files).filter(([kind]) => pattern.test(kind));
  const inputs = { file: choice, change, how: forgery, line: choice, other: choice };

  describe(name, () => {
    test("it restores after a forgery that changes nothing", async () => {
      expect(kinds).not.toEqual([]);
      const nothing = { layer: "bytes", bytes: { at: 0, remove: 0 } };
      const same = kinds
        .flatMap(([, names]) => names)
        .reduce(
          (all, each) => withForgery(all, each, { ...nothing, block: lastBlockOf(all, each) }),
          files,
        );
      const repository = await openRepository(await lockingBucketOf(same), PLAIN);
      await verify(repository);
      const [found, wanted] = await read(repository, record.at(-1));
      expect(found).toEqual(wanted);
    });

    test.each(kinds)("with a change to %s, a restore is right or refused", (_, names) => {
      if (record.at(-1).time) returnToTimeOf(record);
      return forAll(runs, inputs, async ({ file, change, how, line, other }) => {
        const changed = withChange(files, pick(names, file), change, how);
        const repository = await openRepository(await lockingBucketOf(changed), PLAIN);
        const [found, wanted] =
          (await unlessRefused(() => read(repository, pick(record, line)))) ?? [];
        expect(found).toEqual(wanted);
        await unlessRefused(() => pick(others, other)(repository));
      });
    });
  });
}

const rowsAt = async (from, options, rows) => [await restoredRows(from, options), rows];
const treeAt = async (from, options, tree) => [await restoredTree(from, options), tree];

const READERS = [readLastCommit, ...UPKEEP];
const DATA = /^(archive|pieces|removals)|part-|contents/;

eachKind(
  "sqlite-repository",
  DATA,
  5,
  (from, { position, rows }) => rowsAt(from, { position }, rows),
  READERS,
);

eachKind(
  "sqlite-pieces",
  /^pieces|^archive/,
  3,
  (from, { position, rows }) => rowsAt(from, { position }, rows),
  READERS,
);

eachKind(
  "folder-repository",
  /^(archive|backups)|part-|contents/,
  12,
  (from, { position, tree }) => treeAt(from, { position }, tree),
  READERS,
);

eachKind("group", /^groups|names|backups|published/, 8, (from, { group, tree }) =>
  treeAt(from, { source: "uploads", backup: group }, tree),
);

eachKind(
  "fleet",
  /^heartbeats|names/,
  6,
  (from, { source, rows }) => rowsAt(from, { source }, rows),
  [...UPKEEP, (from) => prune(from, { keepDeleted: "1s" })],
);

const locked = specimen("locked-repository").record;
eachKind("locked-repository", /^(locks|bundles)/, 10, async (from) => {
  await prune(from, { keepLast: 2, lockFor: "8d" });
  return [
    (await restored(from, { mark: "mark 47" })).contents,
    contentsAt(locked, locked[1].position),
  ];
});

describe("a refresh from a changed backup is right or refused", () => {
  const { files, record } = specimen("repository");
  const names = [...files.keys()].filter((name) => /part-|contents$/.test(name));

  // A target with contents of its own is compared with the backup by the hashes of its blocks.
  test("where it goes by the hashes of blocks", () => {
    const inputs = { file: choice, how: forgery, inIndex: fc.boolean() };
    return forAll(60, inputs, async ({ file, how, inIndex }) => {
      const target = memory();
      const sound = await openRepository(await bucketOf(files), PLAIN);
      await restore(sound, target, PLAIN);
      const store = await openStore(target, PLAIN);
      await (await store.dataSet("accounts")).put("account-5", "of its own");
      await store.close();

      const name = pick(names, file);
      const block = inIndex ? lastBlockOf(files, name) : how.block;
      const forged = await bucketOf(withForgery(files, name, { ...how, block }));
      const options = { ...PLAIN, refresh: true, discardChanges: true };
      if (
        await unlessRefused(async () =>
          restore(await openRepository(forged, PLAIN), target, options),
        )
      )
        expect(await contentsOf(openStore(target, { ...PLAIN, readOnly: true }))).toEqual(
          contentsAt(record),
        );
    });
  });
});

test("an increment that compares its source with a forged parent restores right, or is refused", () => {
  const { copyBlockBytes } = SIZES;
  onTestFinished(() => void Object.assign(SIZES, { copyBlockBytes }));
  Object.assign(SIZES, { copyBlockBytes: 200 });
  const records = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`key ${n}`, `${n}`]));
  const changes = { "key 7": "changed", "key 55": "changed", other: "new" };
  return forAll(8, { file: choice, how: forgery }, async ({ file, how }) => {
    const { path, write, backUp, restored } = await levelScene();
    await write(records);
    await backUp();
    const files = readFiles(path("backups"));
    const name = pick(
      [...files.keys()].filter((each) => /part-|contents$/.test(each)),
      file,
    );
    const forged = withForgery(files, name, { ...how, block: lastBlockOf(files, name) });
    for (const [each, bytes] of forged) writeFileSync(path("backups", each), bytes);
    await write(changes);
    const found = await unlessRefused(() => backUp({ incremental: true }).then(() => restored()));
    if (found) expect(found).toEqual({ ...records, ...changes });
  });
});

test("a changed notice gives names, or is passed over", async () => {
  const { files } = specimen("fleet");
  const topOf = async (driver) => (await (await openRepository(driver, PLAIN)).require()).top;
  const driver = await bucketOf(files);
  await writeNotice(await topOf(driver), ["eu/acme.db", "gone.db"]);
  const [name] = await namesIn(driver, "notices/");
  files.set(name, Buffer.from(await driver.objects.read(name, {})));
  await forAll(40, { change, how: forgery }, async ({ change, how }) => {
    const top = await topOf(await bucketOf(withChange(files, name, change, how)));
    for (const source of (await unlessRefused(() => new NoticeReader().next(top))) ?? [])
      expect(source).toBeTypeOf("string");
  });
});
