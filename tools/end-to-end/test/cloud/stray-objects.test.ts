import { backup, openRepository, restore, status } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { openStore } from "@stillopen/store";
import { expect, test, vi } from "vitest";
import { closing } from "../../harness/scratch.js";
import { bucket, contentsOf, PLAIN } from "./bucket.ts";

test("stray objects in every folder of a store are passed over, and never deleted", async () => {
  const { driver, open, names, moveOn, contents } = bucket();
  const repository = await openRepository(memory("repository"), PLAIN);
  await moveOn(3);
  await backup(driver, repository, PLAIN);
  const ours = await names();
  const folders = [...ours.map((name) => name.replace(/[^/]*$/, "")), "holds/", "data/readers/"];
  const strays = new Set([
    ...folders.flatMap((at) =>
      ["Thumbs.db", "desktop.ini", "notes.txt", "a/"].map((end) => at + end),
    ),
    ...ours.flatMap((name) => [`${name} (copy)`, `${name}.bak`]),
    ...["log/batches", "log/floor", "data/maps"].map((at) => `${at}/999999999999999-old`),
  ]);
  for (const name of strays) await driver.objects.create(name, Buffer.from("not ours"), {});

  // Old runs are deleted only a minute after they were replaced.
  vi.useFakeTimers({ toFake: ["Date"] });
  try {
    for (const _ of [1, 2, 3]) {
      await moveOn(2);
      vi.setSystemTime(Date.now() + 120_000);
    }
  } finally {
    vi.useRealTimers();
  }
  const { store } = await open();
  await store.hold(() => {});
  await backup(store, repository);
  await status(store);
  expect(await contents()).toEqual({ count: 9 });
  expect(await names()).toEqual(expect.arrayContaining([...strays]));
  expect(await names()).not.toContain(ours.find((name) => name.startsWith("data/maps/")));

  const target = memory("target");
  await restore(repository, target, PLAIN);
  expect(await contentsOf(closing(await openStore(target, PLAIN)))).toEqual({ count: 9 });
});
