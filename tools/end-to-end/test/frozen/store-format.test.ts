import { execFile } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { backup, openRepository, recover, restore } from "@stillopen/backup";
import { SIZES } from "@stillopen/core/internal";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { describe, expect, onTestFinished, test } from "vitest";
import { closing, scratch } from "../../harness/scratch.js";
import { versionOf } from "../bad-bytes/sealing.js";
import { contentsAt, contentsOf, frozenPath, PASSPHRASE, PLAIN, recordOf } from "./record.js";
import { bucketOf, readFiles } from "./thaw.js";

/** A built checkout of the release that wrote format 1. Without one, only what it goes by is checked. */
const RELEASED = process.env.STILLOPEN_FORMAT_1_BUILD;
const BYTES = Buffer.of(0, 255);

/** The version that the newest half of each pairing is sealed in. */
function formatsOf(data, logs = data) {
  return [join(data, "pairing"), join(logs, "log/pairing")].map((folder) => {
    const halves = readFiles(folder);
    return versionOf(halves.get([...halves.keys()].sort().at(-1)));
  });
}

async function expectFormat(format, data, logs) {
  expect(formatsOf(data, logs)).toEqual([format, format]);
  if (!RELEASED) return;
  const args = ["export", data, "set", "-o", `${data}.jsonl`, "--json"];
  const { stdout } = await promisify(execFile)(process.execPath, [
    join(RELEASED, "apps/cli/dist/main.js"),
    ...args,
    ...(logs ? ["--logs", logs] : []),
  ]).catch((error) => error);
  expect(JSON.parse(stdout).error?.code).toBe(format === 1 ? undefined : "NEWER_FORMAT");
}

async function withSet(location, work, options) {
  const store = await openStore(local(location), options);
  try {
    return await work(await store.dataSet("set"), store);
  } finally {
    await store.close();
  }
}

test("a store stays in format 1 through all that format 1 can read, and so does its restore", async () => {
  const path = scratch();
  const repository = await openRepository(local(path("repository")), PLAIN);
  await withSet(path("store"), async (set, store) => {
    // Each has the byte that starts a byte key, where it does not.
    for (const key of [2.5, "\x04", ["\0\x04", 2.5, ["\x04"]], "gone"]) await set.put(key, BYTES);
    await set.delete(BYTES);
    await set.clear({ prefix: "gone" });
    await store.dataSet("dropped");
    await store.dropDataSet("dropped");
    await backup(store, repository);
  });
  await restore(repository, local(path("restored")));
  for (const name of ["store", "restored"]) await expectFormat(1, path(name));
});

describe("both locations are raised to format 2 by", () => {
  const writes = {
    "a byte key": (set) => set.put(BYTES, 1),
    "bytes within a key": (set) => set.put([2.5, "\0", [BYTES]], 1),
    "an unlogged load": (_, store) => store.loadUnlogged("set", [{ key: BYTES, value: 1 }]),
    async "a clear in pieces"(set) {
      const { pieceBytes } = SIZES;
      onTestFinished(() => void Object.assign(SIZES, { pieceBytes }));
      await set.put(1, "x".repeat(200));
      Object.assign(SIZES, { pieceBytes: 100 });
      await set.clear();
    },
  };

  test.each(Object.keys(writes))("%s", async (name) => {
    const path = scratch();
    await withSet(path("data"), writes[name], { logs: local(path("logs")) });
    await expectFormat(2, path("data"), path("logs"));
  });
});

test("the format goes with byte keys through a restore, a refresh, a replacement and a move", async () => {
  const path = scratch();
  const repository = await openRepository(local(path("repository")), PLAIN);
  const apart = (name) => ({ logs: local(path(`${name}-logs`)) });
  await withSet(path("store"), async (set, store) => {
    await set.put(1, 1);
    await backup(store, repository);
    for (const name of ["refreshed", "replaced"])
      await restore(repository, local(path(name)), apart(name));
    await set.put([BYTES], 2);
    await backup(store, repository, { incremental: true });
    await restore(repository, local(path("from-increment")), apart("from-increment"));
    await backup(store, repository);
  });
  await restore(repository, local(path("from-full")), apart("from-full"));
  await restore(repository, local(path("refreshed")), { ...apart("refreshed"), refresh: true });
  await restore(repository, local(path("replaced")), { ...apart("replaced"), replace: true });
  cpSync(path("from-full"), path("moved"), { recursive: true });
  cpSync(path("from-full-logs"), path("moved-logs"), { recursive: true });
  await withSet(path("moved"), () => {}, { ...apart("moved"), moved: true });
  for (const name of ["from-increment", "from-full", "refreshed", "replaced", "moved"]) {
    await expectFormat(2, path(name), path(`${name}-logs`));
    expect(await withSet(path(name), (set) => set.get([BYTES]), apart(name))).toBe(2);
  }
});

test("a copy made under a hold is raised by a byte key that its recovery brings", async () => {
  const path = scratch();
  const [logs, ownLogs] = [local(path("logs")), local(path("copy-logs"))];
  const holdAndPut = async (set, store) => {
    await store.hold(() => cpSync(path("data"), path("copy"), { recursive: true }));
    await set.put(BYTES, 1);
  };
  await withSet(path("data"), holdAndPut, { logs });
  await recover(local(path("copy")), { logs: ownLogs, survivingLogs: logs });
  await expectFormat(2, path("copy"), path("copy-logs"));
  expect(await withSet(path("copy"), (set) => set.get(BYTES), { logs: ownLogs })).toBe(1);
});

test("two handles raise an encrypted store of format 1 at once, and it keeps all that it had", async () => {
  const name = "bucket-store-encrypted";
  const bucket = await bucketOf(readFiles(frozenPath(1, name)));
  const open = () => openStore(bucket, { passphrase: PASSPHRASE });
  const stores = [closing(await open()), closing(await open())];
  const sets = await Promise.all(stores.map((store) => store.dataSet("bytes")));
  await Promise.all(sets.map((set, index) => set.put([BYTES, index], index)));
  expect(await sets[0].count()).toBe(2);
  await stores[0].dropDataSet("bytes");
  expect(await contentsOf(open())).toEqual(contentsAt(recordOf(1, name)));
});

test("the format is not raised under an earlier release that has the store open", async () => {
  const path = scratch();
  await withSet(path("store"), async (set) => {
    const coordinator = closing(await local(path("store")).openCoordinator());
    const info = { name: "earlier", exclusive: false, tiedUp: 0, answered: 0 };
    const lease = await coordinator.acquire("reader-1", JSON.stringify(info));
    await expect(set.put(BYTES, 1)).rejects.toMatchObject({
      code: "LOCKED",
      details: { holder: "earlier" },
    });
    expect([await set.count(), formatsOf(path("store"))]).toEqual([0, [1, 1]]);
    await lease.release();
    await set.put(BYTES, 1);
  });
  await expectFormat(2, path("store"));
});
