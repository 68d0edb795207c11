import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { backup, openRepository, status } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { scratch } from "../../harness/scratch.js";
import { contentsAt, contentsOf, PLAIN, VERSIONS } from "../frozen/record.js";
import { bucketOf } from "../frozen/thaw.js";
import { forgeContent, forgery, withForgery } from "./forgery.js";
import { byteMutation, choice, jsonMutation, mutateBytes, mutateName, pick } from "./mutations.js";
import { forAll, kindsIn, specimen, unlessRefused } from "./property.js";

function folderOf(files, path) {
  rmSync(path("store"), { recursive: true, force: true });
  for (const [name, bytes] of files) {
    mkdirSync(dirname(path("store", name)), { recursive: true });
    writeFileSync(path("store", name), bytes);
  }
  return local(path("store"));
}

const read = (driver) =>
  unlessRefused(() => contentsOf(openStore(driver, { ...PLAIN, readOnly: true })));

/** What else reads a store's files. */
const use = fc.constantFrom(
  (driver) => status(driver, PLAIN),
  async (driver) => backup(driver, await openRepository(memory(), PLAIN), PLAIN),
  async (driver) => {
    const store = await openStore(driver, { ...PLAIN, create: false });
    try {
      await (await store.dataSet("accounts")).put("account-1", 0);
    } finally {
      await store.close();
    }
  },
);

describe.each([
  ...VERSIONS.map((version) => ["disk-store", version, folderOf, 1]),
  ...VERSIONS.map((version) => ["bucket-store", version, bucketOf, 2]),
])("%s of format %i", (specimenName, version, placeOf, share) => {
  const { files, record } = specimen(specimenName, version);
  // LMDB trusts the structure of its own pages. What we keep in them is changed further down.
  const kinds = kindsIn(files).filter(([kind]) => !kind.endsWith(".mdb"));

  describe.each(kinds)("%s", (kind, names) => {
    const runs = share * (/segments|maps|runs|batches|piece-/.test(kind) ? 20 : 3);

    test("with changed bytes, it is exactly right or refused", () => {
      const path = scratch();
      return forAll(runs, { file: choice, how: byteMutation }, async ({ file, how }) => {
        const name = pick(names, file);
        const changed = new Map(files).set(name, mutateBytes(files.get(name), how));
        const found = await read(await placeOf(changed, path));
        if (found) expect(found).toEqual(contentsAt(record));
      });
    });

    test("with a changed name, it is exactly right or refused", () => {
      const path = scratch();
      return forAll(3 * share, { file: choice, how: jsonMutation }, async ({ file, how }) => {
        const name = pick(names, file);
        const renamed = new Map(files);
        renamed.delete(name);
        const found = await read(
          await placeOf(renamed.set(mutateName(name, how), files.get(name)), path),
        );
        // In a bucket nothing witnesses the newest batch of an updater that was killed.
        const isNewestBatch = kind.includes("batches") && name === names.at(-1);
        const states = record.slice(isNewestBatch ? -2 : -1);
        if (found)
          expect(states.map((each) => contentsAt(record, each.position))).toContainEqual(found);
      });
    });

    // A forged commit is a commit like any other, so there is no right data to compare with.
    test("with checksums made right, every failure is typed", () => {
      const path = scratch();
      return forAll(runs, { file: choice, how: forgery, use }, async ({ file, how, use }) => {
        const driver = await placeOf(withForgery(files, pick(names, file), how), path);
        await read(driver);
        await unlessRefused(() => use(driver));
      });
    });
  });
});

test("a forged note or record in LMDB gives only typed failures", () => {
  const path = scratch();
  const { files } = specimen("disk-store");
  const everything = {
    start: Buffer.of(0),
    end: Buffer.of(255),
    maxRecords: 999,
    maxBytes: 2 ** 20,
  };
  const part = fc.constantFrom("note", "note", "key", "value");
  return forAll(24, { part, at: choice, how: forgery, use }, async ({ part, at, how, use }) => {
    const driver = folderOf(files, path);
    const storage = await driver.openStorage();
    const snapshot = await storage.snapshot();
    const { key, value } = pick((await snapshot.scan(everything)).records, at);
    const fields = { note: snapshot.note, key, value };
    fields[part] = forgeContent(Buffer.from(fields[part]), how);
    const { revision, watermark } = snapshot;
    snapshot.release();
    const writes = [{ key: fields.key.length > 0 ? fields.key : key, value: fields.value }];
    await storage.apply({ revision, watermark, note: fields.note, clear: [], writes });
    await storage.close();
    await read(driver);
    await unlessRefused(() => use(driver));
  });
});
