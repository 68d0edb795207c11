import { readFileSync } from "node:fs";
import { backup, restore, verify } from "@stillopen/backup";
import { SIZES } from "@stillopen/core/internal";
import { sqlite } from "@stillopen/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { bytesIn } from "../../../tools/end-to-end/test/backup/scene.js";
import { bytesOf } from "./file-bytes.js";
import { failure, scene } from "./scene.js";

const ORDERS = `CREATE TABLE orders (id INTEGER PRIMARY KEY, reference, total);
  CREATE INDEX by_reference ON orders (reference);
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40000)
  INSERT INTO orders SELECT i, randomblob(40), 500 FROM n`;

async function restoredFile({ path, repository }, options = {}) {
  const file = path(`at-${options.position}.db`);
  await restore(repository, await sqlite(file), options);
  return readFileSync(file);
}

test("a one-row commit ships as a few bytes, and each restores byte for byte", async () => {
  const here = await scene();
  const { app, path, guarding } = here;
  app.db.exec(ORDERS);
  const guard = await guarding();
  const [before, expected] = [bytesIn(path("repository")), new Map()];
  for (let round = 1; round <= 40; round++) {
    app.db.exec(`UPDATE orders SET total = ${round + 1000} WHERE id = 1 + ${(round % 30) * 1000}`);
    const { position } = await guard.sync();
    if (round % 8 === 0) expected.set(position, bytesOf(app.db, app.file));
    if (round % 7 === 0) app.db.pragma("wal_checkpoint(TRUNCATE)");
  }
  // A whole page of these rows does not compress below 3,000 bytes.
  expect((bytesIn(path("repository")) - before) / 40).toBeLessThan(400);
  for (const [position, bytes] of expected)
    expect((await restoredFile(here, { position })).equals(bytes)).toBe(true);
});

test("keys that land all over an index ship without the cell pointers that they shift", async () => {
  const here = await scene();
  const { app, path, guarding } = here;
  // Nothing is written back, so every earlier image is at hand however late the follower is.
  app.db.exec(`PRAGMA wal_autocheckpoint = 0; CREATE TABLE tags (tag PRIMARY KEY) WITHOUT ROWID;
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000)
    INSERT INTO tags SELECT i * 7919 % 30011 * 2 FROM n`);
  const guard = await guarding({ shipEvery: "1h" });
  const before = bytesIn(path("repository"));
  for (let at = 0; at < 300; at++) app.db.exec(`INSERT INTO tags VALUES (${200 * at + 1})`);
  await guard.close();
  // A leaf has about 450 cells, and half of their two-byte pointers move.
  expect((bytesIn(path("repository")) - before) / 300).toBeLessThan(200);
  expect((await restoredFile(here)).equals(bytesOf(app.db, app.file))).toBe(true);
});

test.each([
  ["in memory", SIZES.scratchMemoryBytes],
  ["in scratch space", 10_000],
])("verify finds a patch that does not give its page, with the pages %s", async (_, bytes) => {
  const { app, source, guarding, repository } = await scene();
  const usual = SIZES.scratchMemoryBytes;
  SIZES.scratchMemoryBytes = bytes;
  onTestFinished(() => {
    SIZES.scratchMemoryBytes = usual;
  });
  app.db.exec(`PRAGMA wal_autocheckpoint = 0; CREATE TABLE notes AS
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40)
    SELECT 'first' AS word, randomblob(900) FROM n`);
  let isFaulty = false;
  async function* spoiled(batches) {
    for await (const batch of batches) {
      const { runs } = batch.commits[0].changes[0]?.after ?? {};
      if (isFaulty && runs) runs[runs.length - 1] ^= 1;
      yield batch;
    }
  }
  const openSession = source.openSession.bind(source);
  source.openSession = async (purpose) => {
    const session = await openSession(purpose);
    const { read } = session.log;
    session.log.read = (...range) => spoiled(read(...range));
    return session;
  };
  const guard = await guarding();
  for (const word of ["again", "third"]) app.db.exec(`UPDATE notes SET word = '${word}'`);
  await guard.sync();
  await verify(repository);

  isFaulty = true;
  app.db.exec("UPDATE notes SET word = 'wrong' WHERE rowid = 7");
  const { position } = await guard.sync();
  expect((await failure(verify(repository), "DAMAGED")).message).toContain(`commit ${position} `);
});

test("a follower that starts anew takes the page hashes from patches in the spool, with no gap", async () => {
  const here = await scene();
  const { app, file, source, repository, ranges } = here;
  await backup(source, repository, { attach: true });
  await source.close();
  for (let round = 0; round < 3; round++) {
    app.commit(5);
    const again = await sqlite(file);
    await again.mark(`round ${round}`);
    await again.close();
    // The WAL goes, so only the hashes can show that nothing was missed.
    app.close();
  }
  const last = await sqlite(file);
  await backup(last, repository, { incremental: true });
  await last.close();
  const [[first, end], ...others] = await ranges();
  expect([end - first, others]).toEqual([19, []]);
  expect((await restoredFile(here, { position: end - 1 })).equals(readFileSync(file))).toBe(true);
});

test.each(["fuzzy", "snapshot"])(
  "a %s copy of pages that are patched meanwhile is exact",
  async (mode) => {
    const here = await scene();
    const { app, source, repository } = here;
    app.db.exec(ORDERS);
    const atStart = bytesOf(app.db, app.file);
    let round = 0;
    const onProgress = ({ step }) => {
      if (step === "copy" || step === "control-record")
        app.db.exec(`UPDATE orders SET total = ${++round % 2} WHERE id % 50 = 0`);
    };
    await backup(source, repository, { mode, onProgress });
    expect(round).toBeGreaterThan(1);
    await verify(repository, { drill: true });
    expect(
      (await restoredFile(here)).equals(mode === "fuzzy" ? bytesOf(app.db, app.file) : atStart),
    ).toBe(true);
  },
);
