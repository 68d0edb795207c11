import { renameSync, rmSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { backup, openRepository, restore } from "@stillopen/backup";
import { memoryObjects } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { Objects, objectDriver } from "@stillopen/objects";
import { openStore } from "@stillopen/store";
import { expect, test } from "vitest";
import { closing, scratch } from "../../harness/scratch.js";
import { namesIn } from "../cloud/bucket.ts";

const options = { encryption: false };

test.each(["moved", "deleted", "emptied"])(
  "a forgotten updater cannot write into the store that is restored where its own was %s",
  async (how) => {
    const path = scratch();
    const bucket = objectDriver(memoryObjects());
    const place = () => (how === "emptied" ? bucket : local(path("bank")));
    const repository = await openRepository(local(path("repository")), options);
    const old = closing(await openStore(place(), options));
    const forgotten = await old.dataSet("d");
    await forgotten.put("kept", 1);
    await backup(old, repository);

    if (how === "moved") renameSync(path("bank"), path("aside"));
    if (how === "deleted") rmSync(path("bank"), { recursive: true });
    if (how === "emptied") await new Objects(bucket).delete(await namesIn(bucket));
    await restore(repository, place(), options);
    await expect(forgotten.put("stray", 2)).rejects.toMatchObject({ code: "STORE_NOT_FOUND" });
    await old.close();

    const restored = await closing(await openStore(place(), options)).dataSet("d");
    await restored.put("new", 3);
    const keys = [];
    for await (const { key } of restored.scan()) keys.push(key);
    expect(keys).toEqual(["kept", "new"]);
  },
);

test("logs go where they are sent, even if both drivers give one location and no promises", async () => {
  const plain = () => {
    const map = new Map();
    return objectDriver({
      create: (name, bytes) => (map.has(name) ? "exists" : map.set(name, bytes) && "created"),
      read: (name, { offset = 0, length = Infinity }) =>
        map.get(name)?.subarray(offset, offset + length),
      stat: (name) => map.get(name) && { size: map.get(name).length },
      list: (prefix) =>
        [...map]
          .filter(([name]) => name.startsWith(prefix))
          .map(([name, { length }]) => ({ name, size: length })),
      delete: (names) => names.map((name) => map.delete(name)),
    });
  };
  const [data, logs] = [plain(), plain()];
  const store = await openStore(data, { ...options, logs });
  const set = await store.dataSet("d");
  await set.put("a", runInNewContext("({ from: ['another realm'] })"));
  expect(await set.get("a")).toEqual({ from: ["another realm"] });
  await store.close();

  const hasLog = async (driver) => (await namesIn(driver)).some((name) => name.startsWith("log/"));
  expect([await hasLog(data), await hasLog(logs)]).toEqual([false, true]);
  await expect(openStore(data, options)).rejects.toMatchObject({ code: "WRONG_PAIRING" });
});
