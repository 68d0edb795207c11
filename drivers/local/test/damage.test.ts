import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { closing, scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { local } from "../dist/index.js";
import { hideLastEntry, pagesWith } from "./lmdb-file.js";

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

test.each(["leaf", "branch"])(
  "a %s page that lists too few entries hides no record",
  async (kind) => {
    const at = scratch();
    const driver = local(at("store"));
    // Long keys make three levels of pages, and one hidden in the middle leaves both ends in reach.
    const long = Array.from({ length: 300 }, (_, n) =>
      Buffer.from(`key-${100 + n}`.padEnd(900, ".")),
    );
    const first = await driver.openStorage();
    const writes = long.map((key) => ({ key, value: Buffer.of(1) }));
    await first.apply({ revision: 0, watermark: 1, note: Buffer.alloc(0), clear: [], writes });
    await first.close();

    const file = at("store", "data", "data.mdb");
    const pages = pagesWith(file, "key-2", kind);
    expect(pages.length).toBeGreaterThan(1);
    for (const page of pages.slice(0, 4)) {
      const mend = hideLastEntry(file, page);
      const storage = await driver.openStorage();
      const snapshot = await storage.snapshot();
      const outcomes = new Set();
      for (const key of long)
        outcomes.add(
          await snapshot.get(key).then(
            (value) => value?.[0],
            ({ code }) => code,
          ),
        );
      expect(outcomes).toEqual(new Set([1, "DAMAGED"]));
      const all = { start: long[0], end: Buffer.from("z"), maxRecords: 1000, maxBytes: 2 ** 20 };
      for (const read of [
        () => snapshot.scan(all),
        () => snapshot.scan({ ...all, reverse: true }),
        () => storage.readBlock({ ...all, thorough: true }),
      ])
        await expect(read()).rejects.toMatchObject({ code: "DAMAGED" });
      await storage.close();
      mend();
    }
  },
);

test("pages pass their check after any mix of writes, deletions and clearing", async () => {
  const storage = closing(await local(scratch()("store")).openStorage());
  let seed = 1;
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const keyOf = (n) => Buffer.from(String(10_000 + n).padEnd(5 + ((n * 37) % 700), "k"));
  const model = new Set();
  for (let revision = 0; revision < 40; revision++) {
    const from = below(3000);
    const cleared = revision % 7 === 6 ? [{ start: keyOf(from), end: keyOf(from + 900) }] : [];
    for (const n of model) if (cleared.length > 0 && n >= from && n < from + 900) model.delete(n);
    const chosen = [...new Set(Array.from({ length: 400 }, () => below(3000)))].sort(
      (a, b) => a - b,
    );
    const writes = chosen.map((n) => {
      const deletes = below(10) < (revision % 20 < 10 ? 2 : 8);
      model[deletes ? "delete" : "add"](n);
      const bytes = [below(20), below(900), below(5000), below(20_000)][below(4)];
      return { key: keyOf(n), value: deletes ? undefined : Buffer.alloc(bytes) };
    });
    await storage.apply({ revision, watermark: 1, note: Buffer.alloc(0), clear: cleared, writes });
    const snapshot = await storage.snapshot();
    const all = { start: keyOf(0), end: Buffer.from("z"), maxRecords: 5000, maxBytes: 2 ** 30 };
    expect((await snapshot.scan(all)).records).toHaveLength(model.size);
    snapshot.release();
  }
});

test("with any byte of a page damaged, reads and writes are right or DAMAGED, and the process lives", async () => {
  const spoiler = fileURLToPath(new URL("./spoiler.js", import.meta.url));
  const rounds = process.env.STILLOPEN_LONG ? "5000" : "200";
  const { stdout } = await promisify(execFile)(process.execPath, [
    spoiler,
    scratch()(),
    rounds,
    "1",
  ]);
  expect(Number(stdout)).toBeGreaterThan(100);
}, 600_000);
