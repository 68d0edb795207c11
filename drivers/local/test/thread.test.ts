import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import { crc32 } from "node:zlib";
import { entriesIn } from "@stillopen/core";
import { expect, test } from "vitest";
import { closing, scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { local } from "../dist/index.js";

const DRIVER = JSON.stringify(new URL("../dist/index.js", import.meta.url).href);
const GUARD = JSON.stringify(new URL("../modules/lmdb/map-guard.js", import.meta.url).href);
const ALL = { start: Buffer.alloc(0), end: Buffer.of(255), maxRecords: 100, maxBytes: 2 ** 20 };
const batchOf = (revision, writes) => ({
  revision,
  watermark: revision + 1,
  note: Buffer.alloc(0),
  clear: [],
  writes,
});
const opening = (path) =>
  `const storage = await (await import(${DRIVER})).local(${JSON.stringify(path)}).openStorage();`;
const node = (script) =>
  promisify(execFile)(process.execPath, ["-e", `(async () => { ${script} })()`]);
const SCAN =
  "storage.readBlock({ start: Buffer.of(0), end: Buffer.of(255), maxRecords: 9, maxBytes: 9 })";

test("a copy has empty, odd and huge records as they were written, in memory that is reused", async () => {
  const storage = closing(await local(scratch()()).openStorage());
  const keys = [[0], [0, 0], [0, 255], [1], Array(1906).fill(254), [254, 255]];
  const sizes = [0, 1, 2 ** 24 + 9, 8184, 300_000, 0];
  const writes = keys.map((key, at) => ({
    key: Buffer.from(key),
    value: Buffer.alloc(sizes[at], `value ${at}`),
  }));
  await storage.apply(batchOf(0, writes));
  const summary = ({ key, value }) => [
    Buffer.from(key).toString("hex"),
    value.length,
    crc32(value),
  ];
  for (const maxRecords of [1, 100]) {
    const seen = [];
    for (let start = ALL.start, more = true; more; ) {
      const page = await storage.readBlock({ ...ALL, start, maxRecords });
      seen.push(...entriesIn(page.bytes).map(summary));
      [start, more] = [Buffer.concat([entriesIn(page.bytes).at(-1).key, Buffer.of(0)]), page.more];
      page.release();
    }
    expect(seen).toEqual(writes.map(summary));
  }
});

test("a copy refuses a damaged value, and the thread goes on", async () => {
  const at = scratch();
  const first = await local(at()).openStorage();
  const values = ["a sound value", "a doomed value"].map((text) => Buffer.from(text));
  await first.apply(
    batchOf(
      0,
      values.map((value, key) => ({ key: Buffer.of(key), value })),
    ),
  );
  await first.close();
  const bytes = readFileSync(at("data", "data.mdb"));
  bytes.write("D", bytes.indexOf("doomed"));
  writeFileSync(at("data", "data.mdb"), bytes);
  const storage = closing(await local(at()).openStorage());
  await expect(storage.readBlock(ALL)).rejects.toMatchObject({ code: "DAMAGED" });
  const records = entriesIn((await storage.readBlock({ ...ALL, end: Buffer.of(1) })).bytes);
  expect(records.map(({ value }) => Buffer.from(value))).toEqual([values[0]]);
});

test("scans that are under way when storage closes still end", async () => {
  const storage = await local(scratch()()).openStorage();
  await storage.apply(batchOf(0, [{ key: Buffer.of(1), value: Buffer.of(2) }]));
  const scans = [storage.readBlock(ALL), storage.readBlock(ALL)];
  await storage.close();
  for (const { bytes } of await Promise.all(scans))
    expect([...entriesIn(bytes)[0].value]).toEqual([2]);
  await expect(storage.readBlock(ALL)).rejects.toMatchObject({ code: "CLOSED" });
});

test("a thread that ends fails its jobs, and the next job starts another", async () => {
  const { stdout } = await node(`${opening(scratch()())}
    process.once("worker", (worker) => worker.terminate());
    console.log(await ${SCAN}.catch(({ code }) => code));
    const [[worker]] = await Promise.all([events.once(process, "worker"), ${SCAN}]);
    await worker.terminate();
    const batch = { revision: 0, watermark: 1, note: Buffer.of(), clear: [], writes: [] };
    console.log(await storage.apply(batch), (await ${SCAN}).watermark);`);
  expect(stdout).toBe("STORAGE_FAILED\ntrue 1\n");
});

test("twenty folders share two threads, and each keeps its own records", async () => {
  const { stdout } = await node(`const { local } = await import(${DRIVER});
    let threads = 0;
    process.on("worker", () => threads++);
    const values = await Promise.all(Array.from({ length: 20 }, async (_, n) => {
      const storage = await local(${JSON.stringify(scratch()())} + "/" + n).openStorage();
      const writes = [{ key: Buffer.of(1), value: Buffer.of(n) }];
      await storage.apply({ revision: 0, watermark: 1, note: Buffer.of(), clear: [], writes });
      return (await ${SCAN}).bytes.at(-1);
    }));
    console.log(JSON.stringify({ threads, values }));`);
  expect(JSON.parse(stdout)).toEqual({ threads: 2, values: [...Array(20).keys()] });
});

test("the thread keeps a process alive for its job, and no longer", async () => {
  const script = `${opening(scratch()())} await ${SCAN}; console.log((await ${SCAN}).watermark);`;
  expect(await node(script)).toEqual({ stdout: "0\n", stderr: "" });
});

test("a copy reads what another process has grown the file by", async () => {
  const path = scratch()();
  const storage = closing(await local(path).openStorage());
  expect((await storage.readBlock(ALL)).bytes).toHaveLength(0);
  await node(`${opening(path)}
    const writes = [{ key: Buffer.of(1), value: Buffer.alloc(5e6, "grown") }];
    await storage.apply({ revision: 0, watermark: 1, note: Buffer.of(), clear: [], writes });`);
  const records = entriesIn((await storage.readBlock(ALL)).bytes);
  expect(records.map(({ value }) => crc32(value))).toEqual([crc32(Buffer.alloc(5e6, "grown"))]);
});

test.each([
  ["a snapshot", (storage) => storage.snapshot()],
  ["a scan", (storage) => storage.readBlock(ALL)],
  ["a batch", (storage) => storage.apply(batchOf(0, []))],
])("%s does not begin while another thread may be mapping the file", async (_, begin) => {
  const storage = closing(await local(scratch()()).openStorage());
  await storage.readBlock(ALL);
  const left = new Int32Array(new SharedArrayBuffer(4));
  const script = `const { parentPort, workerData: left } = require("node:worker_threads");
    import(${GUARD}).then(({ withMapGuard }) => withMapGuard(() => {
      parentPort.postMessage("inside");
      Atomics.wait(left, 0, 0, 50);
      Atomics.store(left, 0, 1);
    }));`;
  await once(new Worker(script, { eval: true, execArgv: [], workerData: left }), "message");
  await begin(storage);
  expect(Atomics.load(left, 0)).toBe(1);
});

test("a file that a crash left with provisional batches is started again, and only such a file", async () => {
  const path = scratch()();
  const loading = (provisional) => `${opening(path)}
    const batch = { watermark: 0, note: Buffer.alloc(0), clear: [], block: Buffer.of(1, 7, 2, 9) };
    for (const [revision, provisional] of ${JSON.stringify(provisional)}.entries())
      await storage.applyBlock({ ...batch, revision, provisional });
    process.kill(process.pid, "SIGKILL");`;
  await expect(node(loading([true, true]))).rejects.toMatchObject({ signal: "SIGKILL" });
  // A power cut can leave any of its pages unwritten.
  const file = `${path}/data/data.mdb`;
  writeFileSync(file, Buffer.alloc(readFileSync(file).length, 0xaa));

  await expect(node(loading([true, false]))).rejects.toMatchObject({ signal: "SIGKILL" });
  const snapshot = await closing(await local(path).openStorage()).snapshot();
  expect([snapshot.revision, await snapshot.get(Buffer.of(7))]).toEqual([2, Buffer.of(9)]);
  snapshot.release();
});

test("an app that blocks its thread during a write keeps no other process from opening", async () => {
  const path = scratch()();
  const other = `(async () => { ${opening(path)} console.log((await storage.snapshot()).revision); })()`;
  // The write is with its thread by the time that the lock names this process.
  const { stdout } = await node(`${opening(path)}
    const { readFileSync } = require("node:fs");
    const batch = { revision: 0, watermark: 1, note: Buffer.alloc(0), clear: [], writes: [] };
    let isDone = false;
    const applying = storage.apply(batch).finally(() => (isDone = true));
    const isHeld = () => readFileSync(${JSON.stringify(`${path}/data/write.lock`)}).readUInt16BE(4) > 0;
    while (!isDone && !isHeld()) await new Promise(setImmediate);
    const seen = require("node:child_process").execFileSync(process.execPath, ["-e", ${JSON.stringify(other)}]);
    await applying;
    console.log(String(seen).trim());`);
  expect(stdout).toBe("1\n");
});
