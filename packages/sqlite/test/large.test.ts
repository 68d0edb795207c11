import { cpSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { backup, compact, list, openRepository, prune, restore, verify } from "@stillopen/backup";
import { withFaults } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { expect, test } from "vitest";
import { startChild } from "../../../tools/end-to-end/harness/child.js";
import { filesIn } from "../../../tools/end-to-end/test/backup/scene.js";
import { bytesOf } from "./file-bytes.js";
import { failure, followerOf, LISTS_PROCESSES, PLAIN, scene, until } from "./scene.js";

/** About seven pieces. */
const FILL = `CREATE TABLE filler AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 14000)
  SELECT i AS id, 5 AS flag, randomblob(900) AS bytes FROM n`;

async function largeScene(pragmas = undefined) {
  const here = await scene(pragmas);
  const { app, path, repository } = here;
  let restores = 0;
  return {
    ...here,
    pieces: () =>
      filesIn(path("repository"))
        .filter((name) => name.startsWith("pieces/"))
        .sort(),
    async expectRestore(bytes = bytesOf(app.db, app.file), options = {}) {
      const file = path(`copy-${++restores}.db`);
      await restore(repository, await sqlite(file), options);
      expect(readFileSync(file).equals(bytes)).toBe(true);
      rmSync(file);
    },
  };
}

/** A large commit that is in the WAL and the spool, and not yet in the repository. Nothing follows the database. */
async function withBacklog() {
  const here = await largeScene();
  const { app, source, repository } = here;
  app.db.pragma("wal_autocheckpoint = 0");
  const { position } = await backup(source, repository, { attach: true });
  app.db.exec(FILL);
  await source.mark("filled");
  const filled = { bytes: bytesOf(app.db, app.file), position: position + 1 };
  await source.close();
  return { ...here, filled };
}

test("each large transaction is one commit, and outlasts compaction", async () => {
  const { app, repository, guarding, ranges, pieces, expectRestore } = await largeScene();
  const guard = await guarding();
  let { position } = await guard.sync();
  const expected = new Map();
  for (const sql of [
    FILL,
    "UPDATE filler SET flag = 6",
    "DELETE FROM filler WHERE id % 3 = 0",
    "VACUUM",
    "CREATE TABLE zeros AS SELECT zeroblob(30e6)",
    "DROP TABLE zeros",
    "VACUUM",
  ]) {
    app.db.exec(sql);
    expected.set(++position, bytesOf(app.db, app.file));
    app.commit();
    expect((await guard.sync()).position).toBe(++position);
  }
  await guard.close();
  expect(await ranges()).toHaveLength(1);
  const stored = pieces();
  expect(stored.length).toBeGreaterThan(20);
  expect((await compact(repository)).removed).toBeGreaterThan(1);
  expect(pieces()).toEqual(stored);
  await verify(repository);
  for (const [at, bytes] of expected) await expectRestore(bytes, { position: at });
  await expectRestore();
});

test.each([{ mode: "fuzzy" }, { mode: "snapshot" }, { incremental: true }])(
  "a backup with %j goes on across large commits",
  async (options) => {
    const { app, source, repository, expectRestore } = await largeScene();
    await backup(source, repository);
    app.db.exec(FILL);
    const atStart = bytesOf(app.db, app.file);
    const steps = [
      "UPDATE filler SET bytes = randomblob(900) WHERE id > 4000; DELETE FROM filler WHERE id < 6000; VACUUM",
    ];
    const onProgress = ({ step }) => step === "control-record" && app.db.exec(steps.shift() ?? "");
    await backup(source, repository, { ...options, onProgress });
    expect(steps).toEqual([]);
    await verify(repository);
    await expectRestore(options.mode === "snapshot" ? atStart : undefined);
  },
);

test.runIf(LISTS_PROCESSES)(
  "a follower that is killed between pieces copies the commit again",
  async () => {
    const { app, file, guarding, ranges, expectRestore } = await largeScene();
    app.db.pragma("wal_autocheckpoint = 0");
    const guard = await guarding();
    const { position } = await guard.sync();
    const follower = await followerOf(file);
    const segment = `${file}-stillopen/${filesIn(`${file}-stillopen`)
      .filter((name) => name.includes("spool/"))
      .sort()
      .at(-1)}`;
    app.db.exec("CREATE TABLE zeros AS SELECT zeroblob(60e6)");
    // This thread does nothing else, so that it does not miss the moment.
    while (statSync(segment).size < 3e6);
    process.kill(follower, "SIGKILL");
    await until(() => guard.position === position + 1);
    await guard.close();
    expect(await ranges()).toHaveLength(1);
    await expectRestore();
  },
);

test.each([
  ["whole", () => {}],
  ["cut within a piece", (segment) => truncateSync(segment, 5e6)],
  ["without its last frame", (segment) => truncateSync(segment, statSync(segment).size - 1)],
  [
    "with a hole, as after a power cut",
    (segment) => writeFileSync(segment, readFileSync(segment).fill(0, 3e6, 3e6 + 4096)),
  ],
])("a spool that a kill left %s loses nothing", async (_, harm) => {
  const { app, file, path, source, repository, ranges, expectRestore } = await largeScene();
  app.db.pragma("wal_autocheckpoint = 0");
  const { position } = await backup(source, repository, { attach: true });
  await source.close();
  const folder = `${file}-stillopen`;
  const name = filesIn(folder)
    .filter((each) => each.includes("spool/"))
    .sort()
    .at(-1);
  cpSync(folder, path("earlier"), { recursive: true });
  app.db.exec(FILL);
  // This reader keeps the frames in the WAL, as they are until a follower has dealt with them.
  app.db.exec("BEGIN; SELECT * FROM journal");
  const first = await sqlite(file);
  await first.mark("spooled");
  await first.close();
  app.db.exec("COMMIT");
  // All that the follower wrote after the commit's own frames is taken back.
  const spooled = readFileSync(`${folder}/${name}`);
  for (const each of filesIn(folder)) rmSync(`${folder}/${each}`);
  cpSync(path("earlier"), folder, { recursive: true });
  writeFileSync(`${folder}/${name}`, spooled);
  harm(`${folder}/${name}`);

  const second = await sqlite(file);
  await backup(second, repository, { incremental: true });
  await second.close();
  expect(await ranges()).toEqual([[position, position + 2]]);
  await expectRestore(undefined, { position: position + 1 });
});

test("a shipment that is killed between pieces counts for nothing, and the next takes it up", async () => {
  const { file, path, repository, ranges, pieces, filled, expectRestore } = await withBacklog();
  const child = startChild(new URL("./shipping-child.js", import.meta.url), {
    file,
    repository: path("repository"),
  });
  await child.message();
  await child.kill();
  const left = pieces();
  expect(left.length).toBeGreaterThan(1);
  expect(await ranges()).toEqual([[filled.position - 1, filled.position - 1]]);
  await verify(repository);
  await prune(repository, { keepLast: 1 });
  expect(pieces()).toEqual(left);

  const written = [];
  const watched = withFaults(local(path("repository")), ({ method, name }) => {
    if (method === "create") written.push(name);
  });
  const source = await sqlite(file);
  await backup(source, await openRepository(watched, PLAIN), { incremental: true });
  await source.close();
  expect(
    written
      .filter((name) => name.startsWith("pieces/"))
      .concat(left)
      .sort(),
  ).toEqual(pieces());
  await expectRestore(filled.bytes, { position: filled.position });
});

test("something else under a piece's name does not stop shipping, and prune removes it with the log", async () => {
  const { app, file, path, repository, pieces, filled, expectRestore } = await withBacklog();
  const failing = withFaults(local(path("repository")), ({ method, name }) =>
    method === "create" && name.startsWith("archive/")
      ? { kind: "fail", error: "final" }
      : undefined,
  );
  const source = await sqlite(file);
  await failure(
    backup(source, await openRepository(failing, PLAIN), { incremental: true }),
    "STORAGE_FAILED",
  );
  const left = pieces();
  writeFileSync(path("repository", left[2]), "something else");
  await backup(source, repository, { incremental: true });
  expect(pieces()).toHaveLength(2 * left.length);
  await verify(repository);
  await expectRestore(filled.bytes, { position: filled.position });

  app.commit();
  await backup(source, repository);
  await source.close();
  await prune(repository, { keepLast: 1 });
  expect([pieces(), (await list(repository)).backups.length]).toEqual([[], 1]);
  await verify(repository);
  await expectRestore();
});

test("a lost piece is named by verify and by a restore, and the commit before it restores", async () => {
  const { app, path, repository, guarding, pieces, restored } = await largeScene();
  const guard = await guarding();
  const before = { record: app.commit(), ...(await guard.sync()) };
  app.db.exec(FILL);
  await guard.close();
  const lost = pieces()[3];
  rmSync(path("repository", lost));
  expect((await failure(verify(repository), "DAMAGED")).message).toContain(lost);
  const { message, details } = await failure(restored(), "DAMAGED");
  expect([message.includes(lost), details.lastGoodPosition]).toEqual([true, before.position]);
  expect(await restored({ position: before.position })).toEqual(before.record);
});

test("prune deletes nothing while the newest backup lacks a piece of its own log", async () => {
  const { app, path, source, repository, pieces, restored } = await largeScene();
  const first = { record: [...app.record], ...(await backup(source, repository)) };
  app.commit();
  const onProgress = ({ step }) => step === "control-record" && app.db.exec(FILL);
  await backup(source, repository, { onProgress });
  rmSync(path("repository", pieces()[3]));
  await failure(prune(repository, { keepLast: 1 }), "DAMAGED");
  expect(await restored({ backup: first.id, position: first.position })).toEqual(first.record);
});
