import { execFile } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  cpSync,
  mkdirSync,
  openSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { closing, scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { local } from "../dist/index.js";

const DRIVER = JSON.stringify(new URL("../dist/index.js", import.meta.url).href);
const cycles = (path, count) => `import(${DRIVER}).then(async ({ local }) => {
  for (let cycle = 0; cycle < ${count}; cycle++) {
    const storage = await local(${JSON.stringify(path)}).openStorage();
    (await storage.snapshot()).release();
    await storage.close();
  }
})`;
const batch = {
  revision: 0,
  watermark: 1,
  note: Buffer.alloc(0),
  clear: [],
  writes: [{ key: Buffer.of(0), value: Buffer.alloc(100_000) }],
};

test("a process can open storage just as the last other one closes it", async () => {
  const script = cycles(scratch()("store"), 250);
  const runs = [1, 2, 3].map(() => promisify(execFile)(process.execPath, ["-e", script]));
  const quiet = { status: "fulfilled", value: { stdout: "", stderr: "" } };
  expect(await Promise.allSettled(runs)).toEqual([quiet, quiet, quiet]);
});

const disturbances = {
  "another thread opens and closes storage": (at) =>
    once(new Worker(cycles(at(), 1), { eval: true, execArgv: [] }), "exit"),
  "this process copies the folder": (at) => cpSync(at("data"), at("copy"), { recursive: true }),
};
test.runIf(process.platform === "linux").each(Object.keys(disturbances))(
  "other processes spare a snapshot's pages after %s",
  async (what) => {
    const at = scratch();
    const storage = closing(await local(at()).openStorage());
    await storage.apply(batch);
    const snapshot = await storage.snapshot();
    await disturbances[what](at);
    const rewrite = `import(${DRIVER}).then(async ({ local }) => {
      const storage = await local(${JSON.stringify(at())}).openStorage();
      for (let revision = 1; revision < 10; revision++) {
        const writes = [{ key: Buffer.of(0), value: Buffer.from("later") }];
        await storage.apply({ revision, watermark: 1, note: Buffer.of(), clear: [], writes });
      }
      await storage.close();
    })`;
    await promisify(execFile)(process.execPath, ["--eval", rewrite]);
    const [{ key, value }] = batch.writes;
    expect(value.equals(await snapshot.get(key))).toBe(true);
  },
);

test("a data file that was cut is DAMAGED, and does not end the process", async () => {
  const at = scratch();
  const storage = await local(at()).openStorage();
  await storage.apply(batch);
  await storage.close();
  for (const size of [50_000, 100, 0]) {
    truncateSync(at("data", "data.mdb"), size);
    await expect(local(at()).openStorage()).rejects.toMatchObject({ code: "DAMAGED" });
  }
});

test("a creation that was cut short starts again, with room for its lock file", async () => {
  const at = scratch();
  mkdirSync(at("data"));
  writeFileSync(at("data", "data.mdb"), Buffer.alloc(4096, 1));
  const storage = closing(await local(at()).openStorage());
  expect(await storage.apply(batch)).toBe(true);
  // The lowest key there is can be written again.
  expect(await storage.apply({ ...batch, revision: 1 })).toBe(true);
  const { blocks, size } = statSync(at("data", "lock.mdb"));
  expect(blocks * 512).toBeGreaterThanOrEqual(size);
});

test("a wait for a turn ends with its handle, and spares the file that gets its descriptor", async () => {
  const at = scratch();
  const holder = closing(await local(at()).openCoordinator());
  const waiter = await local(at()).openCoordinator();
  await holder.takeTurn(1000);
  const waiting = waiter.takeTurn(10_000).catch((error) => error);
  writeFileSync(at("other"), "the app's own");
  const closed = waiter.close();
  const fd = openSync(at("other"), "r+");
  const [outcome] = await Promise.all([waiting, closed]).finally(() => closeSync(fd));
  expect(readFileSync(at("other"), "utf8")).toBe("the app's own");
  expect(outcome).toMatchObject({ code: "CLOSED" });
});

test("a turn that is ended after its handle has closed leaves the next holder's alone", async () => {
  const at = scratch();
  const open = async () => closing(await local(at()).openCoordinator());
  const [first, second, third] = [await open(), await open(), await open()];
  const late = await first.takeTurn(1000);
  await Promise.all([first.close(), second.takeTurn(1000)]);
  late.end();
  await expect(third.takeTurn(10)).rejects.toMatchObject({ code: "LOCKED" });
});

test("a folder in an object's place is no absence, and the hint doubts the location", async () => {
  const at = scratch();
  mkdirSync(at("store", "data"), { recursive: true });
  await expect(local(at()).objects.read("store", {})).rejects.toMatchObject({
    code: "STORAGE_FAILED",
    hint: expect.stringContaining("Check the location"),
  });
});
