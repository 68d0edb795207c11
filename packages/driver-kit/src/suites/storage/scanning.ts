import assert from "node:assert/strict";
import { byteString, checksumOf, type DataSetStorage, type ScanRequest } from "@stillopen/core";
import type { Checks } from "../suite.js";
import {
  batchOn,
  type Entries,
  EVERYTHING,
  expectSnapshot,
  mustApply,
  range,
  scanAll,
  withSnapshot,
} from "./model.js";

/** Each value has 1,000 bytes. */
async function fill(storage: DataSetStorage, keys: string): Promise<void> {
  await mustApply(
    storage,
    batchOn(
      0,
      [...keys].map((key) => [key, key.repeat(1000)]),
    ),
  );
}

async function expectPage(
  storage: DataSetStorage,
  request: Partial<ScanRequest>,
  expected: { readonly keys: string; readonly more: boolean },
): Promise<void> {
  const { records, more } = await withSnapshot(storage.snapshot(), (snapshot) =>
    snapshot.scan({ ...EVERYTHING, ...request }),
  );
  assert.deepEqual({ keys: records.map(({ key }) => byteString(key)).join(""), more }, expected);
}

export const scanning: Checks<DataSetStorage> = {
  async "keys of 1 to 1,920 bytes sort bytewise"({ open }) {
    const storage = await open();
    const long = "k".repeat(1919);
    const keys = ["\x00", "\x00\x00", "\x01", "10", "9", "B", "a", "a\x00", "a\x00b", "a\xff"];
    keys.push(long, `${long}\x00`, `${long}\xff`, "\x7f", "\x80", "\xc3\xa9", "\xff", "\xff\xff");
    const entries: Entries = keys.map((key, index) => [key, `${index}`]);
    await mustApply(storage, batchOn(0, entries));
    await withSnapshot(storage.snapshot(), async (snapshot) => {
      await expectSnapshot(snapshot, 1, entries);
      const oneByOne = { ...EVERYTHING, maxRecords: 1 };
      assert.deepEqual(await scanAll(snapshot, oneByOne), entries);
      assert.deepEqual(
        await scanAll(snapshot, { ...oneByOne, reverse: true }),
        entries.toReversed(),
      );
    });
  },

  async "scanForCopy, if there is one, gives the latest state, and pages last until they are released"({
    open,
  }) {
    const [storage, other] = [await open(), await open()];
    if (!storage.scanForCopy) return;
    await fill(storage, "bdf");
    const first = await storage.scanForCopy({
      ...range("a", "z"),
      maxRecords: 2,
      maxBytes: 2 ** 20,
    });
    const batch = batchOn(1, [["d", "new"]]);
    await mustApply(other, batch);
    (await storage.scanForCopy(EVERYTHING)).release?.();
    const later = await storage.scanForCopy({ ...EVERYTHING, ...range("c", "e") });
    assert.deepEqual([first.more, later.more, later.watermark], [true, false, batch.watermark]);
    const values = [...first.records, ...later.records].map(({ value }) => byteString(value));
    assert.deepEqual(values, ["b".repeat(1000), "d".repeat(1000), "new"]);
  },

  async "a record's checksum, if it has one, is that of its key and value"({ open }) {
    const storage = await open();
    await fill(storage, "bd");
    const page = await withSnapshot(storage.snapshot(), (snapshot) => snapshot.scan(EVERYTHING));
    const copied = await storage.scanForCopy?.(EVERYTHING);
    for (const { key, value, checksum } of [...page.records, ...(copied?.records ?? [])])
      assert.ok(
        checksum === undefined || checksum === checksumOf(key, value),
        "A checksum is wrong.",
      );
  },

  async "a scan includes its start and excludes its end, in both directions"({ open }) {
    const storage = await open();
    await fill(storage, "bdfh");
    for (const [start, end, keys] of [
      ["d", "h", "df"],
      ["c", "g", "df"],
      ["a", "z", "bdfh"],
      ["d", "d", ""],
      ["a", "b", ""],
      ["i", "z", ""],
    ] as const) {
      await expectPage(storage, range(start, end), { keys, more: false });
      const reversed = { keys: [...keys].reverse().join(""), more: false };
      await expectPage(storage, { ...range(start, end), reverse: true }, reversed);
    }
  },

  async "a page ends with the record that reaches maxRecords"({ open }) {
    const storage = await open();
    await fill(storage, "abcde");
    await expectPage(storage, { maxRecords: 4 }, { keys: "abcd", more: true });
    await expectPage(storage, { maxRecords: 2, reverse: true }, { keys: "ed", more: true });
    await expectPage(storage, { maxRecords: 6 }, { keys: "abcde", more: false });
  },

  // These bounds give the same pages whether or not keys count as bytes.
  async "a page ends with the record that reaches maxBytes"({ open }) {
    const storage = await open();
    await fill(storage, "abcde");
    await expectPage(storage, { maxBytes: 2500 }, { keys: "abc", more: true });
    await expectPage(storage, { maxBytes: 1500, reverse: true }, { keys: "ed", more: true });
    await expectPage(storage, { maxBytes: 1 }, { keys: "a", more: true });
  },

  async "deleted records neither fill a page nor end a scan"({ open }) {
    const storage = await open();
    await fill(storage, "abcdefgh");
    await mustApply(
      storage,
      batchOn(
        1,
        [..."abceh"].map((key) => [key, undefined]),
      ),
    );
    await expectPage(storage, { maxRecords: 2 }, { keys: "df", more: true });
    await expectPage(storage, { ...range("a", "d"), maxRecords: 1 }, { keys: "", more: false });
  },
};
