import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { backup, fold, prune, restore, verify } from "@stillopen/backup";
import { addressOf, blockOf, NO_ANCESTRY } from "@stillopen/core";
import { local } from "@stillopen/driver-local";
import { folder } from "@stillopen/folder";
import { openStore } from "@stillopen/store";
import { expect, onTestFinished, test } from "vitest";
import { Database } from "../../harness/database.js";
import { closing } from "../../harness/scratch.js";
import { describeTree, namesIn, sceneWith, writeTree } from "./trees.js";

const isRoot = process.getuid() === 0;
const BLOCK = 65_536;

function writeInto(file, offset, bytes) {
  const fd = fs.openSync(file, "r+");
  fs.writeSync(fd, bytes, 0, bytes.length, offset);
  fs.closeSync(fd);
}

test("a tree restores with its names, links, modes, times and owners, and is left as it was", async () => {
  const { at, top, repository, expectRestore, restored } = await sceneWith({
    empty: "",
    "a/b/c.txt": "deep",
    "a.b": "sorts between a and a/b",
    "line\nbreak \\ * ü": "odd",
    whole: randomBytes(2 * BLOCK),
    holes: Buffer.concat([Buffer.alloc(3 * BLOCK), Buffer.of(1), Buffer.alloc(5 * BLOCK - 1)]),
    "locked/file": "in a read-only folder",
  });
  const odd = Buffer.concat([Buffer.from(`${top}/`), Buffer.of(0xff, 0xe9)]);
  fs.mkdirSync(odd);
  fs.writeFileSync(Buffer.concat([odd, Buffer.of(0x2f, 0x80)]), "not UTF-8");
  fs.mkdirSync(join(top, "nothing"), 0o1750);
  fs.symlinkSync("/nowhere", join(top, "dangling"));
  fs.symlinkSync("..", join(top, "a/up"));
  fs.symlinkSync(Buffer.of(0xfe), join(top, "odd-link"));
  if (isRoot)
    for (const name of ["whole", "dangling", "a"]) fs.lchownSync(join(top, name), 1234, 4321);
  fs.chmodSync(join(top, "whole"), 0o4751);
  fs.utimesSync(join(top, "empty"), "-86400", "-86400");
  fs.chmodSync(join(top, "locked"), 0o555);
  const before = describeTree(top);

  expect((await backup(folder(top), repository)).warnings).toEqual([]);
  expect(describeTree(top)).toEqual(before);
  await expectRestore();
  expect(fs.statSync(join(await restored(), "holes")).blocks * 512).toBeLessThan(3 * BLOCK);
  expect((await verify(repository, { drill: true })).drills).toHaveLength(1);
  execFileSync("chmod", ["-R", "u+w", at()]);
});

test("increments store only changed blocks, and follow every change of type", async () => {
  const { top, repository, expectRestore } = await sceneWith({
    image: randomBytes(100 * BLOCK),
    shrinks: randomBytes(3 * BLOCK),
    "folder/inner/file": "x",
    file: "y",
  });
  const steps = [
    () => writeInto(join(top, "image"), 50 * BLOCK + 5, Buffer.from("changed")),
    () => {},
    () => {
      fs.truncateSync(join(top, "shrinks"), 10);
      fs.rmSync(join(top, "folder"), { recursive: true });
      fs.rmSync(join(top, "file"));
      writeTree(top, { folder: "now a file", "file/inner": "now a folder" });
    },
    () => {
      // Same size, same time: only the change time tells.
      execFileSync("touch", ["-r", "shrinks", "folder"], { cwd: top });
      fs.writeFileSync(join(top, "shrinks"), "0123456789");
      execFileSync("touch", ["-r", "folder", "shrinks"], { cwd: top });
    },
  ];
  const points = [{ ...(await backup(folder(top), repository)), tree: describeTree(top) }];
  for (const step of steps) {
    step();
    const made = await backup(folder(top), repository, { incremental: true });
    expect(made.parent).toBe(points.at(-1).id);
    expect(made.copyBytes + made.logBytes).toBeLessThan(2 * BLOCK);
    points.push({ ...made, tree: describeTree(top) });
  }
  for (const { id, tree } of points) await expectRestore({ backup: id }, tree);
  await fold(repository);
  expect((await prune(repository, { keepLast: 1 })).kept).toHaveLength(1);
  await verify(repository);
  await expectRestore();
});

test("a file that changes as it is read is read again, and others may come and go", async () => {
  const { top, repository, expectRestore } = await sceneWith({
    large: randomBytes(200 * BLOCK),
    later: "goes",
  });
  let isChanged = false;
  function onProgress({ step, bytes }) {
    if (step !== "copy" || !bytes || isChanged) return;
    isChanged = true;
    // The first block has been read, and the last has not.
    for (const block of [0, 199])
      writeInto(join(top, "large"), block * BLOCK, Buffer.from("both or neither"));
    const { mtime } = fs.statSync(top);
    fs.rmSync(join(top, "later"));
    fs.utimesSync(top, mtime, mtime);
  }
  fs.utimesSync(top, 1000, 1000);
  expect((await backup(folder(top), repository, { onProgress })).incomplete).toBeUndefined();
  await expectRestore();
  fs.writeFileSync(join(top, "new"), "comes");
  expect(
    (await backup(folder(top), repository, { incremental: true })).fullBecause,
  ).toBeUndefined();
  await expectRestore();
  await verify(repository);
});

// Node cannot map a file.
test.runIf(spawnSync("python3", ["-c", "import mmap"]).status === 0)(
  "an increment has what was written through a memory map, which moved none of the file's times",
  async () => {
    const { top, repository, expectRestore } = await sceneWith({ mapped: "0000" });
    const script = `import mmap, sys
file = open("mapped", "r+b")
memory = mmap.mmap(file.fileno(), 0)
for line in sys.stdin:
    memory[:] = line.strip().encode()
    print(flush=True)`;
    const app = spawn("python3", ["-c", script], { cwd: top });
    onTestFinished(() => void app.kill("SIGKILL"));
    for (const text of ["1111", "2222"]) {
      app.stdin.write(`${text}\n`);
      await once(app.stdout, "data");
      await backup(folder(top), repository, { incremental: true });
    }
    expect(fs.readFileSync(join(top, "mapped"), "utf8")).toBe("2222");
    await expectRestore();
  },
);

test("a file that never stands still is named, with exit code 3, and is not stored torn", async () => {
  const { top, run, at } = await sceneWith({ calm: "calm", busy: Buffer.alloc(4 * BLOCK) });
  const rewrite = `const fd = fs.openSync("busy", "r+");
    for (let turn = 0; ; turn++) {
      fs.writeSync(fd, Buffer.alloc(${4 * BLOCK}, turn), 0, ${4 * BLOCK}, 0);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }`;
  const writer = spawn(process.execPath, ["-e", rewrite], { cwd: top });
  onTestFinished(() => void writer.kill("SIGKILL"));
  // On a busy machine the writer can be held up for long enough.
  let made = await run("backup folder:uploads repository");
  while (made.code === 0) made = await run("backup folder:uploads repository");
  expect(made).toMatchObject({
    code: 3,
    incomplete: ['"busy" never stood still while it was read.'],
  });
  expect((await run("restore repository folder:copy")).warnings.join()).toContain(
    'incomplete. "busy"',
  );
  expect(namesIn(at("copy"))).toEqual(["calm"]);
});

test("databases, stores, repositories and state folders are left out and named, and the app keeps its locks", async () => {
  const { top, repository, restored } = await sceneWith({
    "keys/0123456789abcdef": "a user's",
    "mine-stillopen/a": "too",
  });
  new Database(join(top, "uploaded.db")).exec("CREATE TABLE t (a)").close();
  const live = new Database(join(top, "live.db")).exec(
    "PRAGMA journal_mode = WAL; CREATE TABLE t (a)",
  );
  onTestFinished(() => live.close());
  const store = closing(await openStore(local(join(top, "store"))));
  const inner = await sceneWith({ a: "a" });
  await backup(folder(inner.top), inner.repository);
  fs.cpSync(inner.at("repository"), join(top, "backups"), { recursive: true });
  fs.cpSync(inner.at("uploads-stillopen"), join(top, "uploads-stillopen"), { recursive: true });
  execFileSync("mkfifo", [join(top, "pipe")]);

  const { incomplete, warnings } = await backup(folder(top), repository);
  expect(incomplete).toEqual([
    expect.stringMatching(/"live.db" is a SQLite database in use.*sqlite:PATH/),
  ]);
  for (const text of [
    '"store" is a store',
    '"backups" is a repository',
    "is a state folder",
    '"pipe" is a pipe',
  ])
    expect(warnings.join()).toContain(text);
  expect(namesIn(await restored())).toEqual([
    "keys",
    "keys/0123456789abcdef",
    "mine-stillopen",
    "mine-stillopen/a",
    "uploaded.db",
  ]);
  // Another process that closes the database removes its WAL, unless this one still has its lock.
  const visit = `const { Database } = await import(${JSON.stringify(new URL("../../harness/database.js", import.meta.url).href)});
    new Database("live.db").exec("SELECT * FROM t").close();`;
  execFileSync(process.execPath, ["--input-type=module", "-e", visit], { cwd: top });
  expect(fs.existsSync(join(top, "live.db-wal"))).toBe(true);
  await store.close();
  await expect(backup(folder(join(top, "store")), (await sceneWith()).repository)).rejects.toThrow(
    "is a store",
  );
});

test("--exclude takes gitignore patterns, and --path restores a part", async () => {
  const names = [
    "a.tmp",
    "keep.tmp",
    "cache/x",
    "docs/cache",
    "docs/b.tmp",
    "docs/[1].txt",
    "pics/é/1.jpg",
    "pics/2.png",
  ];
  const { at, top, run } = await sceneWith(Object.fromEntries(names.map((name) => [name, name])));
  expect(
    (
      await run(
        "backup folder:uploads repository --exclude *.tmp --exclude !keep.tmp --exclude cache/",
      )
    ).code,
  ).toBe(0);
  await run("restore repository folder:all");
  expect(namesIn(at("all")).filter((name) => /tmp|cache/.test(name))).toEqual([
    "docs/cache",
    "keep.tmp",
  ]);

  await run("restore repository folder:some --path pics/**/*.jpg --path docs/[1].txt");
  const [some, whole] = [describeTree(at("some")), describeTree(top)];
  expect(Object.keys(some).filter((path) => path.includes("."))).toHaveLength(2);
  expect(whole).toMatchObject(some);
  expect(await run("restore repository folder:none --path nothing")).toMatchObject({
    error: { code: "OUT_OF_RANGE" },
  });
  expect(fs.existsSync(at("none"))).toBe(false);
  expect((await run("backup folder:some repository")).error.code).toBe("FOREIGN_HISTORY");
  expect((await run("restore repository sqlite:a.db --path a")).code).toBe(2);
});

test("a restore of one path downloads little else", async () => {
  const files = Object.fromEntries(
    [..."abcdef"].map((name) => [`${name}/file`, randomBytes(64 * BLOCK)]),
  );
  const { at, top, repository } = await sceneWith(files);
  const { copyBytes } = await backup(folder(top), repository);
  let downloaded = 0;
  const onProgress = ({ step, done }) => {
    if (step === "load") downloaded = done;
  };
  const part = folder(at("part"), { paths: ["c"] });
  const { dataSets } = await restore(repository, part, { onProgress });
  // The file, its folder and the top.
  expect(dataSets.map(({ count }) => count)).toEqual([
    Math.ceil(files["c/file"].length / 65536),
    3,
  ]);
  expect(namesIn(at("part"))).toEqual(["c", "c/file"]);
  expect(fs.readFileSync(at("part/c/file")).equals(files["c/file"])).toBe(true);
  expect(downloaded).toBeLessThan(0.7 * copyBytes);
});

const entry = (type, rest = "") =>
  Buffer.concat([Buffer.of(type, 1, 0o355), Buffer.alloc(16), Buffer.from(rest)]);
const [FOLDER, EMPTY_FILE] = [entry(1), entry(0, Buffer.alloc(22))];

test.for(
  Object.entries({
    "a path that climbs": () => ({
      "..": FOLDER,
      "..\0outside": FOLDER,
      "..\0outside\0evil": EMPTY_FILE,
    }),
    "a name with slashes": (outside) => ({
      [`../../../../../../../..${outside}/evil`]: EMPTY_FILE,
    }),
    "a file below a link": (outside) => ({ link: entry(2, outside), "link\0evil": EMPTY_FILE }),
    "a link at the top": (outside) => ({ "": entry(2, outside), evil: EMPTY_FILE }),
    "a link where a restore keeps its files": (outside) => ({
      ".stillopen-arriving": entry(2, outside),
    }),
    "a file that lacks its contents": () => ({
      short: entry(0, Buffer.alloc(22, 1).fill(0, 0, 5)),
    }),
  }),
)("a backup with %s is refused, and nothing is written", async ([, entriesFor]) => {
  const { at, repository } = await sceneWith();
  fs.mkdirSync(at("outside"));
  const records = Object.entries({ "": FOLDER, ...entriesFor(at("outside")) })
    .map(([path, value]) => ({ key: addressOf(2, Buffer.from(path)), value }))
    .sort((a, b) => Buffer.compare(a.key, b.key));
  const notes = new Map();
  const session = {
    identity: { kind: "folder", timeline: "0123456789abcdef", ancestry: NO_ANCESTRY },
    state: {
      notes: {
        create: async (name, value) => void notes.set(name, value),
        read: async (name) => notes.get(name),
        list: async (prefix) => [...notes.keys()].filter((name) => name.startsWith(prefix)).sort(),
        delete: async () => {},
      },
    },
    capture: async () => ({
      state: {
        point: { position: 1, time: 1, stamp: "0123456789abcdef" },
        dataSets: [{ id: 2, name: "entries" }],
      },
      async *blocks() {
        yield { bytes: blockOf(records) };
      },
    }),
    close: async () => {},
  };
  await backup({ location: "made-up", openSession: async () => session }, repository);
  await expect(restore(repository, folder(at("copy")))).rejects.toMatchObject({ code: "DAMAGED" });
  await expect(verify(repository, { drill: true })).rejects.toMatchObject({ code: "DAMAGED" });
  expect([fs.existsSync(at("copy")), namesIn(at("outside"))]).toEqual([false, []]);
});

test("a refresh brings a copy to any point, and does not lose its own changes unasked", async () => {
  const { at, top, repository } = await sceneWith({
    image: randomBytes(40 * BLOCK),
    "a/b": "b",
    c: "c",
    shrinks: randomBytes(2 * BLOCK),
  });
  fs.mkdirSync(at("outside"));
  fs.symlinkSync(at("outside"), join(top, "link"));
  const [first, tree] = [await backup(folder(top), repository), describeTree(top)];
  const refresh = (options) =>
    restore(repository, folder(at("copy")), { refresh: true, ...options });
  await refresh();

  writeInto(join(top, "image"), 7 * BLOCK, Buffer.alloc(BLOCK));
  fs.truncateSync(join(top, "shrinks"), BLOCK);
  for (const name of ["a", "c", "link"]) fs.rmSync(join(top, name), { recursive: true });
  writeTree(top, { a: "file", "c/d": "folder", "link/inner": "no longer outside" });
  await backup(folder(top), repository, { incremental: true });
  expect((await refresh()).changedRecords).toBeLessThan(20);
  expect([describeTree(at("copy")), namesIn(at("outside"))]).toEqual([describeTree(top), []]);

  fs.chmodSync(join(top, "image"), 0o400);
  await backup(folder(top), repository);
  expect((await refresh()).changedRecords).toBe(1);
  expect(describeTree(at("copy"))).toEqual(describeTree(top));

  writeTree(at("copy"), { mine: "only here", shrinks: "changed" });
  await expect(refresh()).rejects.toMatchObject({ code: "NOT_EMPTY" });
  await refresh({ backup: first.id, discardChanges: true });
  expect(describeTree(at("copy"))).toEqual(tree);
  await refresh();
  expect(describeTree(at("copy"))).toEqual(describeTree(top));
});

test("a lost inventory costs one reading of the files, and no more", async () => {
  const { at, top, repository, expectRestore } = await sceneWith({
    large: randomBytes(20 * BLOCK),
    goes: "x",
  });
  const { timeline, position } = await backup(folder(top), repository);
  fs.writeFileSync(at("uploads-stillopen", timeline, "inventory"), "damaged");
  fs.rmSync(join(top, "goes"));
  const made = await backup(folder(top), repository, { incremental: true });
  expect([made.position > position, made.copyBytes < BLOCK]).toEqual([true, true]);
  await expectRestore();
});

test("where nothing can be written beside the folder, its state is kept elsewhere", async () => {
  const { at, run } = await sceneWith();
  writeTree(at("volume/uploads"), { a: "a", secret: "s" });
  fs.chmodSync(at("volume/uploads/secret"), 0);
  const user = isRoot ? { uid: 65534, gid: 65534 } : {};
  for (const path of ["volume/uploads", "volume"]) fs.chmodSync(at(path), 0o555);
  fs.chmodSync(at(), 0o777);
  const first = await run("backup folder:volume/uploads repository", user);
  expect(first).toMatchObject({
    code: 3,
    incomplete: [expect.stringContaining('"secret" cannot be read')],
  });
  const second = await run(
    "backup folder:volume/uploads repository --incremental --exclude secret",
    user,
  );
  expect(second).toMatchObject({ code: 0, parent: first.id });
  expect(fs.readdirSync(at("volume"))).toEqual(["uploads"]);
  expect((await run("restore repository folder:copy", user)).code).toBe(0);
  expect([namesIn(at("copy")), fs.statSync(at("copy")).mode & 0o777]).toEqual([["a"], 0o555]);
  execFileSync("chmod", ["-R", "u+w", at()]);
});

test("a killed restore leaves nothing or all, and a killed refresh is finished by the next", async () => {
  const filesOf = (text) =>
    Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`${n % 9}/${n}`, text + n]));
  const { at, top, repository, start } = await sceneWith(filesOf("old"));
  async function killWhen(line, hasBegun) {
    const { child, done } = start(line);
    while (child.exitCode === null && !hasBegun()) await setTimeout(1);
    child.kill("SIGKILL");
    await done;
  }
  await backup(folder(top), repository);
  await killWhen("restore repository folder:copy", () =>
    fs.existsSync(at("copy-stillopen/restoring/database/0")),
  );
  await restore(repository, folder(at("copy")), { ifAbsent: true });
  expect(describeTree(at("copy"))).toEqual(describeTree(top));

  writeTree(top, filesOf("new"));
  await backup(folder(top), repository, { incremental: true });
  await killWhen(
    "restore repository folder:copy --refresh",
    () => fs.readFileSync(at("copy/0/0"), "utf8") === "new0",
  );
  await restore(repository, folder(at("copy")), { refresh: true });
  expect(describeTree(at("copy"))).toEqual(describeTree(top));
});

test.runIf(process.env.STILLOPEN_LONG)(
  "a real tree of over 20,000 files restores the same",
  async () => {
    const { at, top, repository, expectRestore } = await sceneWith();
    execFileSync("cp", [
      "-a",
      fileURLToPath(new URL("../../../../node_modules", import.meta.url)),
      top,
    ]);
    expect(namesIn(at("uploads")).length).toBeGreaterThan(20_000);
    await backup(folder(top), repository);
    await expectRestore();
  },
);
