import { readFileSync } from "node:fs";
import { memory, withFaults } from "@stillopen/driver-kit";
import { openStore } from "@stillopen/store";
import { expect, test } from "vitest";
import { fakeTime, namesIn, PLAIN } from "./bucket.ts";

const COLUMNS = [["create"], ["list"], ["read", "stat"], ["delete"]];

test("each operation makes the requests that the docs say", async () => {
  // With the clocks stopped, no lease, hint or write-back falls due in between.
  const pass = fakeTime();
  const [driver, calls, measured] = [memory(), [], {}];
  const counted = (inner) => withFaults(inner, ({ method }) => void calls.push(method));
  async function measure(operation, work) {
    calls.length = 0;
    const result = await work();
    await pass(1);
    measured[operation] = COLUMNS.map(
      (methods) => calls.filter((method) => methods.includes(method)).length,
    );
    return result;
  }

  const first = await measure("Create a store", () => openStore(counted(driver), PLAIN));
  await (await first.dataSet("set")).put("a", 1);
  await first.close();
  const reader = await measure("Open to read", () =>
    openStore(counted(driver), { ...PLAIN, readOnly: true }),
  );
  await reader.close();
  const store = await measure("Open to update", () => openStore(counted(driver), PLAIN));
  const set = await store.dataSet("set");
  await measure("Read a record from a part that is new to the handle", () => set.get("a"));
  await measure("Read a cached record", () => set.get("a"));
  await measure("One commit", () => set.put("a", 2));
  await measure("32 commits at once", () =>
    Promise.all(Array.from({ length: 32 }, (_, key) => set.put(key, key))),
  );
  await measure("Close, with a small write-back", () => store.close());
  const brief = await openStore(counted(driver), PLAIN);
  await (await brief.dataSet("set")).put("a", 3);
  await measure("Close, soon after one commit", () => brief.close());

  const page = readFileSync(
    new URL("../../../../docs/reference/cloud-stores.md", import.meta.url),
    "utf8",
  );
  const rows = [...page.matchAll(/^\| (.+?) +((?:\| \d+ +){4})\|\r?$/gm)];
  expect(measured).toEqual(
    Object.fromEntries(
      rows.map(([, operation, counts]) => [operation, counts.match(/\d+/g).map(Number)]),
    ),
  );
});

test("processes that commit once each keep the log short, and its loss shows", async () => {
  fakeTime();
  const driver = memory();
  const maps = async () => (await namesIn(driver, "data/maps/")).length;
  for (let key = 0; key < 12; key++) {
    const store = await openStore(driver, PLAIN);
    const set = await store.dataSet("set");
    expect(await set.count()).toBe(key);
    await set.put(key, key);
    await store.close();
  }
  // The first made the data set too. Then each fifth wrote back, and the last commit is only in the log.
  expect(await maps()).toBe(3);
  await driver.objects.delete((await namesIn(driver, "log/batches/")).slice(-1), {});
  await expect(openStore(driver, PLAIN)).rejects.toMatchObject({ code: "DAMAGED" });
});
