import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scratch } from "../../../packages/system-tests/harness/scratch.js";
import { local } from "../dist/index.js";

const keys = Array.from({ length: 60 }, (_, n) => Buffer.from(`key-${100 + n}`));
const valueAt = (key) => Buffer.alloc(200, key.at(-1));
const PAGE = { maxRecords: 100, maxBytes: 2 ** 20 };

/** Every read of these is right, or says DAMAGED. Returns how many said so. */
async function readAll(snapshot) {
  let refusals = 0;
  const check = (read, wanted) =>
    read.then(
      (found) => expect(found).toEqual(wanted),
      ({ code }) => {
        expect(code).toBe("DAMAGED");
        refusals++;
      },
    );
  for (const [index, key] of keys.entries()) {
    const text = (value) => value?.toString();
    await check(snapshot.get(key).then(text), text(valueAt(key)));
    const wanted = keys.slice(index, index + 3).map(String);
    const range = { start: key, end: Buffer.from(`key-${103 + index}`), ...PAGE };
    const keysIn = ({ records }) => records.map((record) => String(record.key));
    await check(snapshot.scan(range).then(keysIn), wanted);
    await check(snapshot.scan({ ...range, reverse: true }).then(keysIn), wanted.toReversed());
  }
  return refusals;
}

test("a damaged key, in a leaf or a branch, never makes a record absent", async () => {
  const at = scratch();
  const driver = local(at("store"));
  const first = await driver.openStorage();
  const writes = keys.map((key) => ({ key, value: valueAt(key) }));
  await first.apply({ revision: 0, watermark: 1, note: Buffer.alloc(0), clear: [], writes });
  await first.close();

  const file = at("store", "data", "data.mdb");
  const bytes = readFileSync(file);
  const places = [...bytes.toString("latin1").matchAll(/key-1\d\d/g)].map(({ index }) => index);
  // The extra ones are in the branch page.
  expect(places.length).toBeGreaterThan(keys.length);
  for (const place of places) {
    for (const byte of [0x00, 0xff]) {
      writeFileSync(file, Buffer.from(bytes).fill(byte, place + 5, place + 6));
      const storage = await driver.openStorage();
      try {
        expect(await readAll(await storage.snapshot())).toBeGreaterThan(0);
      } finally {
        await storage.close();
      }
    }
  }
});
