import assert from "node:assert/strict";
import { byteString, type DataSetStorage, type ScanRequest } from "@stillopen/core/internal";
import type { Checks } from "../suite.js";
import {
  batchOn,
  type Entries,
  EVERYTHING,
  expectSnapshot,
  fill,
  mustApply,
  range,
  scanAll,
  withSnapshot,
} from "./model.js";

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

  async "a page ends with the record that reaches maxBytes"({ open }) {
    const storage = await open();
    await fill(storage, "abcde");
    await expectPage(storage, { maxBytes: 2500 }, { keys: "abc", more: true });
    await expectPage(storage, { maxBytes: 1500, reverse: true }, { keys: "ed", more: true });
    await expectPage(storage, { maxBytes: 1 }, { keys: "a", more: true });
  },

  async "keys count as bytes of a page"({ open }) {
    const storage = await open();
    const keys = [..."abc"].map((letter) => letter.repeat(100));
    await mustApply(
      storage,
      batchOn(
        0,
        keys.map((key) => [key, "x"]),
      ),
    );
    await expectPage(storage, { maxBytes: 202 }, { keys: keys.slice(0, 2).join(""), more: true });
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
