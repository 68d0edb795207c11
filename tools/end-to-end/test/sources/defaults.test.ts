import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import {
  chmodSync,
  chownSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { backup, list, protect, prune, restore, status, verify } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { defineSource } from "@stillopen/source-kit";
import { describe, expect, test } from "vitest";
import {
  freeBytesAt,
  IS_ROOT,
  MAY_MOUNT,
  MIB,
  smallVolume,
} from "../../../../packages/sqlite/test/volumes.js";
import { closing, scratch } from "../../harness/scratch.js";
import { contentsOf, level, openLevel } from "./guide.js";
import { scene, withCode } from "./scene.js";
import { mapEngine, mapSubject } from "./subjects.js";

describe("identity", () => {
  test.each(["folder", "files"])(
    "a new database in place of the old %s is not taken for it",
    async (how) => {
      const { path, write, backUp, restored } = await scene();
      await write({ a: "1" });
      await backUp();
      if (how === "folder") rmSync(path("data"), { recursive: true });
      else for (const name of readdirSync(path("data"))) rmSync(path("data", name));
      await write({ b: "2" });
      await expect(backUp()).rejects.toMatchObject(withCode("FOREIGN_HISTORY", /another source/));
      expect(await restored()).toEqual({ a: "1" });
      await backUp({ takeOver: true });
      expect(await restored()).toEqual({ b: "2" });
    },
  );

  test("a database that is put back goes on", async () => {
    const { path, write, backUp, restored } = await scene();
    await write({ a: "1" });
    await backUp();
    renameSync(path("data"), path("away"));
    await write({ b: "2" });
    await expect(backUp()).rejects.toMatchObject(withCode("FOREIGN_HISTORY"));
    rmSync(path("data"), { recursive: true });
    renameSync(path("away"), path("data"));
    expect((await backUp({ incremental: true })).fullBecause).toBeUndefined();
    expect(await restored()).toEqual({ a: "1" });
  });

  test("a copy on a new disk goes on, even without its lock file, and the original is then refused", async () => {
    const { path, write, backUp, restored } = await scene();
    await write({ a: "1" }, "old/data");
    await backUp({}, "old/data");
    cpSync(path("old"), path("new"), { recursive: true, filter: (name) => !name.endsWith("LOCK") });
    await backUp({}, "new/data");
    await write({ b: "2" }, "new/data");
    expect((await backUp({ incremental: true }, "new/data")).fullBecause).toBeUndefined();
    await expect(backUp({}, "old/data")).rejects.toMatchObject(
      withCode("FOREIGN_HISTORY", /own way/),
    );
    expect(await restored()).toEqual({ a: "1", b: "2" });
  });
});

describe("by path", () => {
  test("a database that is open is refused, and keeps its lock", async () => {
    const { path, write, backUp, restoreTo, restored } = await scene();
    await write({ a: "1" });
    await backUp();
    const db = closing(await openLevel(path("data")));
    await expect(backUp()).rejects.toMatchObject(withCode("STORE_OPEN"));
    await expect(restoreTo("data", { replace: true })).rejects.toMatchObject(
      withCode("STORE_OPEN"),
    );
    const rival = `new (require("classic-level").ClassicLevel)(process.argv[1]).open().catch((e) => console.log(e.cause.code))`;
    const { stdout } = spawnSync(process.execPath, ["-e", rival, path("data")], {
      cwd: import.meta.dirname,
    });
    expect(String(stdout)).toBe("LEVEL_LOCKED\n");
    await db.put("b", "2");
    await db.close();
    await backUp({ mode: "sharp" });
    expect(await restored()).toEqual({ a: "1", b: "2" });
  });

  test("a repository within the database's folder is refused", async () => {
    const folder = scratch();
    const { write, backUp } = await scene(folder, local(folder("data", "backups")));
    await write({ a: "1" });
    await expect(backUp()).rejects.toMatchObject(withCode("INVALID_ARGUMENT", /is inside/));
  });

  test("an engine of plain files backs up an empty folder, and restores over it", async () => {
    const { path, repository } = await scene();
    const files = defineSource({
      kind: "files",
      lockFile: false,
      managesFiles: true,
      holds: () => true,
      open: (folder) => folder,
      close() {},
      snapshot(folder) {
        const records = readdirSync(folder)
          .sort()
          .map((name) => [Buffer.from(name), readFileSync(`${folder}/${name}`)]);
        return { records: () => records };
      },
      write(folder, records) {
        for (const [name, bytes] of records) writeFileSync(`${folder}/${name}`, bytes);
      },
    });
    mkdirSync(path("uploads"));
    const uploads = await files(path("uploads"));
    const empty = await backup(uploads, repository);
    writeFileSync(path("uploads", "cat"), "purr");
    const { id } = await backup(uploads, repository, { incremental: true });
    await restore(repository, uploads, { backup: empty.id, replace: true });
    expect(readdirSync(path("uploads"))).toEqual([]);
    await restore(repository, uploads, { backup: id });
    expect(readFileSync(path("uploads", "cat"), "utf8")).toBe("purr");
  });

  test("backups that start at once take turns", async () => {
    const { write, backUp, restored } = await scene();
    await write({ a: "1" });
    const results = await Promise.all([backUp(), backUp(), backUp()]);
    expect(results.map(({ position }) => position).sort()).toEqual([1, 2, 3]);
    expect(await restored()).toEqual({ a: "1" });
  });

  test("a path with no database is left as it is", async () => {
    const { path, write, backUp, restoreTo } = await scene();
    await write({ a: "1" });
    await backUp();
    mkdirSync(path("photos"));
    writeFileSync(path("photos", "cat"), "");
    for (const name of ["photos", "typo"])
      await expect(backUp({}, name)).rejects.toMatchObject(withCode("STORE_NOT_FOUND"));
    for (const options of [{}, { ifAbsent: true }, { replace: true, takeOver: true }])
      await expect(restoreTo("photos", options)).rejects.toMatchObject(
        withCode("NOT_EMPTY", /not a database/),
      );
    expect(readdirSync(path()).sort()).toEqual(["backups", "data", "data-stillopen", "photos"]);
    expect(readdirSync(path("photos"))).toEqual(["cat"]);

    mkdirSync(path("empty"), 0o750);
    await restoreTo("empty", { ifAbsent: true });
    expect(statSync(path("empty")).mode & 0o777).toBe(0o750);
    expect(await contentsOf(path("empty"))).toEqual({ a: "1" });
  });

  test.each(["CURRENT is lost", "CURRENT is garbled"])("a ruin is replaced: %s", async (how) => {
    const { path, write, backUp, restoreTo } = await scene();
    await write({ a: "1" });
    await backUp();
    if (how.endsWith("lost")) rmSync(path("data", "CURRENT"));
    else writeFileSync(path("data", "CURRENT"), "garbage");
    await expect(backUp()).rejects.toMatchObject({ name: "StillOpenError" });
    const { warnings } = await restoreTo("data", { replace: true });
    expect(warnings).toEqual([expect.stringMatching(/only in the files that are set aside/)]);
    expect(await contentsOf(path("data"))).toEqual({ a: "1" });
  });
});

describe("an engine's faults", () => {
  const [a, b] = [Buffer.from("a"), Buffer.from("b")];

  async function withEngine(changes) {
    const { path, repository } = await scene();
    const subject = mapSubject(mapEngine);
    const app = await subject.open(path("data"));
    app.write([
      [a, a],
      [b, b],
    ]);
    app.close();
    await backup(app.source, repository);
    const contentsAt = async (name) => (await subject.open(path(name))).read();
    return { path, repository, contentsAt, faulty: defineSource({ ...mapEngine, ...changes }) };
  }

  test.each([
    [
      "keys out of order",
      [
        [b, b],
        [a, a],
      ],
      "DAMAGED",
    ],
    [
      "keys out of order between blocks",
      [
        [b, Buffer.alloc(MIB)],
        [a, a],
      ],
      "DAMAGED",
    ],
    [
      "a key twice",
      [
        [a, a],
        [a, b],
      ],
      "DAMAGED",
    ],
    ["strings", [["a", "a"]], "INVALID_ARGUMENT"],
    ["a key with no value", [[a, undefined]], "INVALID_ARGUMENT"],
  ])("%s publish nothing", async (_, records, code) => {
    const { path, repository, contentsAt, faulty } = await withEngine({
      snapshot: () => ({ records: () => records }),
    });
    for (const incremental of [false, true])
      await expect(
        backup(await faulty(path("data")), repository, { incremental }),
      ).rejects.toMatchObject(withCode(code));
    expect((await list(repository)).backups).toHaveLength(1);
    await restore(repository, await defineSource(mapEngine)(path("new")));
    expect(await contentsAt("new")).toEqual([
      [a, a],
      [b, b],
    ]);
  });

  test("a writer that loses a record fails a restore and a drill", async () => {
    const { path, repository, faulty } = await withEngine({
      write: (db, all) => mapEngine.write(db, all.slice(1)),
    });
    const failure = withCode("DAMAGED", /engine's copy/);
    await expect(restore(repository, await faulty(path("new")))).rejects.toMatchObject(failure);
    await expect(verify(repository, { drill: true })).rejects.toMatchObject(failure);
    expect([existsSync(path("new")), existsSync(path("new-stillopen/restoring"))]).toEqual([
      false,
      false,
    ]);
  });

  test("its own check fails a drill and a restore, unless that is unchecked", async () => {
    const { path, repository, contentsAt, faulty } = await withEngine({
      check: () => "an index is stale",
    });
    const [target, failure] = [await faulty(path("new")), withCode("DAMAGED", /an index is stale/)];
    await expect(verify(repository, { drill: true })).rejects.toMatchObject(failure);
    await expect(restore(repository, target)).rejects.toMatchObject(failure);
    expect((await restore(repository, target, { unchecked: true })).warnings).toEqual([
      failure.message,
    ]);
    expect(await contentsAt("new")).toEqual([
      [a, a],
      [b, b],
    ]);
  });

  test("one that names no lock file is never replaced", async () => {
    const { path, repository, faulty } = await withEngine({ lockFile: undefined });
    const replacing = restore(repository, await faulty(path("data")), { replace: true });
    await expect(replacing).rejects.toMatchObject(withCode("UNSUPPORTED"));
  });
});

describe("with no log", () => {
  test("status goes by the last backup's age, and protect is refused", async () => {
    const { path, repository, write, backUp } = await scene();
    await write({ a: "1" });
    const source = await level(path("data"));
    expect((await status(source)).problems).toEqual(["It has never been backed up."]);
    expect(readdirSync(path())).toEqual(["data"]);
    await backUp();
    await backUp({ incremental: true });
    expect(await status(source, { repository })).toMatchObject({ position: 2, problems: [] });
    expect((await status(source, { maxLag: 1 })).problems).toEqual([
      expect.stringMatching(/its last backup was at/),
    ]);
    await expect(protect(source, repository)).rejects.toMatchObject(
      withCode("UNSUPPORTED", /no log/),
    );
  });

  test("prune keeps whole chains, and times then mean the backups that are left", async () => {
    const { repository, write, backUp, restored } = await scene();
    const taken = [];
    for (const [index, incremental] of [false, true, false, true, true].entries()) {
      await write({ a: `${index}` });
      taken.push(await backUp({ incremental }));
    }
    expect(taken.flatMap(({ warnings }) => warnings)).toEqual([]);
    await prune(repository, { keepLast: 2 });
    const { backups, problems } = await list(repository);
    expect([backups.map(({ position }) => position), problems]).toEqual([[3, 4, 5], []]);
    await verify(repository, { drill: true });
    await expect(restored({ at: new Date(taken[1].time) })).rejects.toMatchObject(
      withCode("OUT_OF_RANGE"),
    );
    expect(await restored({ at: new Date(taken[4].time - 1) })).toEqual({ a: "3" });
    await write({ b: "5" });
    expect((await backUp({ incremental: true })).fullBecause).toBeUndefined();
    expect(await restored({ at: new Date() })).toEqual({ a: "4", b: "5" });
  });

  test("a time never passes over a backup whose manifest is damaged", async () => {
    const { path, write, backUp } = await scene();
    const taken = [];
    for (const a of ["1", "2", "3"]) {
      await write({ a });
      taken.push(await backUp());
    }
    const files = readdirSync(path("backups"), { recursive: true });
    writeFileSync(
      path(
        "backups",
        files.find((name) => /backups\//.test(name) && name.endsWith(taken[1].id)),
      ),
      "x",
    );
    // The first handle has the manifest in its cache.
    const { restored } = await scene(path);
    await expect(restored({ at: new Date(taken[1].time) })).rejects.toMatchObject(
      withCode("DAMAGED"),
    );
    expect(await restored({ at: new Date() })).toEqual({ a: "3" });
  });
});

test.runIf(IS_ROOT)("what root makes is the database's owner's", async () => {
  const { path, write, backUp, restoreTo } = await scene();
  const tree = () => readdirSync(path("app"), { recursive: true }).map((name) => path("app", name));
  const ofOthers = () =>
    tree().filter((each) => lstatSync(each).uid !== 4100 || lstatSync(each).gid !== 4200);
  await write({ a: "1" }, "app/data");
  for (const each of [path("app"), ...tree()]) chownSync(each, 4100, 4200);
  chmodSync(path("app/data"), 0o770);
  await backUp({}, "app/data");
  expect(ofOthers()).toEqual([]);
  await restoreTo("app/data", { replace: true });
  await restoreTo("app/new");
  expect(ofOthers()).toEqual([]);
  expect(statSync(path("app/data")).mode & 0o777).toBe(0o770);
  expect(await contentsOf(path("app/new"))).toEqual({ a: "1" });
});

test.runIf(MAY_MOUNT)("a restore leaves the app its room, and refuses a mount point", async () => {
  const { repository, write, backUp } = await scene();
  await write(
    Object.fromEntries(
      Array.from({ length: 30 }, (_, key) => [key, randomBytes(MIB).toString("base64")]),
    ),
  );
  await backUp();
  const volume = smallVolume(32);
  await expect(restore(repository, await level(volume()))).rejects.toMatchObject(
    withCode("UNSUPPORTED", /mount point/),
  );
  let least = Infinity;
  function onProgress() {
    least = Math.min(least, freeBytesAt(volume()));
  }
  const restoring = restore(repository, await level(volume("data")), { onProgress });
  await expect(restoring).rejects.toMatchObject(withCode("DISK_FULL"));
  expect(least).toBeGreaterThan(3.2 * MIB);
  expect(freeBytesAt(volume())).toBeGreaterThan(31 * MIB);
});

test("a source with no log whose position does not rise is refused", async () => {
  const { path, repository, write, backUp, restored } = await scene();
  await write({ a: "1" });
  await backUp();
  await write({ a: "2" });
  const good = await level(path("data"));
  async function openSession(purpose) {
    const session = await good.openSession(purpose);
    const capture = session.capture.bind(session);
    session.capture = async (options) => {
      const { state, ...rest } = await capture(options);
      return { ...rest, state: { ...state, point: { ...state.point, position: 1 } } };
    };
    return session;
  }
  await expect(backup({ ...good, openSession }, repository)).rejects.toMatchObject(
    withCode("INVALID_ARGUMENT", /has not risen/),
  );
  expect(await restored()).toEqual({ a: "1" });
});
