import assert from "node:assert/strict";
import { byteString, checksumOf, type DataSetStorage, fromByteString } from "@stillopen/core";
import { orCode } from "../expect.js";
import type { Checks } from "../suite.js";
import {
  batchOn,
  type Entries,
  EVERYTHING,
  entriesOf,
  expectLatest,
  expectSnapshot,
  fill,
  mustApply,
  range,
  withSnapshot,
} from "./model.js";

/** The members that storage may leave out. */
export const optional: Checks<DataSetStorage> = {
  async "getNow, if there is one, gives what get does"({ open }) {
    const [storage, other] = [await open(), await open()];
    const entries: Entries = [
      ["a", "1"],
      ["empty", ""],
      ["missing", undefined],
    ];
    await mustApply(storage, batchOn(0, entries));
    await withSnapshot(storage.snapshot(), async (snapshot) => {
      if (!snapshot.getNow) return;
      await mustApply(
        other,
        batchOn(1, [
          ["a", "later"],
          ["missing", "later"],
        ]),
      );
      for (const [key, value] of entries) {
        const read = async () => {
          const found = snapshot.getNow?.(fromByteString(key));
          assert.ok(found === undefined || found instanceof Uint8Array, "getNow must not wait.");
          assert.deepEqual({ key, value: found && byteString(found) }, { key, value });
        };
        await orCode(read(), "RETIRED");
      }
    });
  },

  async "a draft, if there is one, changes nothing until it is applied, and then as one batch"({
    open,
  }) {
    const [storage, other] = [await open(), await open()];
    if (!storage.draft) return;
    const before: Entries = [
      ["a", "old"],
      ["m", "old"],
      ["x", "old"],
    ];
    await mustApply(storage, batchOn(0, before));
    const entries: Entries = [
      ["a", undefined],
      ["b", "x".repeat(2 ** 20)],
      ["c", "new"],
      ["m", "new"],
    ];
    const { writes, ...batch } = batchOn(1, entries, [range("m", "z")]);
    const [draft, late, dropped] = [storage.draft(), storage.draft(), storage.draft()];
    await dropped.add(batchOn(1, [["dropped", "1"]]).writes);
    for (const some of [writes.slice(0, 1), [], writes.slice(1)]) await draft.add(some);
    await late.add(batchOn(1, [["late", "1"]]).writes);
    await expectLatest(other, 1, before);
    assert.deepEqual([await draft.apply(batch), await late.apply(batch)], [true, false]);
    await expectLatest(other, 2, entries);
  },

  async "a draft can be filled while the last is applied, or have only ranges to empty"({ open }) {
    const storage = await open();
    const [first, second] = [storage.draft?.(), storage.draft?.()];
    if (!first || !second) return;
    await fill(storage, "ab");
    const expectCached = (revision: number, entries: Entries): Promise<void> =>
      withSnapshot(storage.snapshot({ cached: true }), (snapshot) =>
        expectSnapshot(snapshot, revision, entries),
      );
    (await storage.snapshot()).release();
    const { writes: none, ...clearing } = batchOn(1, [], [range("a", "z")]);
    const { writes, ...batch } = batchOn(2, [["c", "new"]]);
    await first.add(none);
    const [applied] = await Promise.all([first.apply(clearing), second.add(writes)]);
    await expectCached(2, []);
    assert.deepEqual([applied, await second.apply(batch)], [true, true]);
    await expectCached(3, [["c", "new"]]);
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

  async "a page for a copy has the bounds and direction of any other"({ open }) {
    const storage = await open();
    if (!storage.scanForCopy) return;
    await fill(storage, "bdfh");
    for (const [request, keys, more] of [
      [range("d", "h"), "df", false],
      [range("i", "z"), "", false],
      [{ maxBytes: 1500 }, "bd", true],
      [{ maxRecords: 3, reverse: true }, "hfd", true],
    ] as const) {
      const page = await storage.scanForCopy({ ...EVERYTHING, ...request });
      const found = entriesOf(page.records)
        .map(([key]) => key)
        .join("");
      page.release?.();
      assert.deepEqual({ keys: found, more: page.more }, { keys, more });
    }
  },

  async "a write that comes with a checksum is stored like any other"({ open }) {
    const storage = await open();
    const entries: Entries = [
      ["a", "1"],
      ["b", ""],
      ["c", undefined],
    ];
    const batch = batchOn(0, entries);
    const writes = batch.writes.map(({ key, value }) =>
      value ? { key, value, checksum: checksumOf(key, value) } : { key, value },
    );
    await mustApply(storage, { ...batch, writes });
    await expectLatest(await open(), 1, entries);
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
};
