import assert from "node:assert/strict";
import {
  blockOf,
  byteString,
  type DataSetStorage,
  entriesIn,
  fromByteString,
} from "@stillopen/core/internal";
import { orCode } from "../expect.js";
import type { Checks } from "../suite.js";
import {
  batchOn,
  type Entries,
  EVERYTHING,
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

  async "scanNow, if there is one, gives what scan does"({ open }) {
    const storage = await open();
    await mustApply(
      storage,
      batchOn(0, [
        ["a", "1"],
        ["b", "2"],
      ]),
    );
    await withSnapshot(storage.snapshot(), async (snapshot) => {
      for (const reverse of snapshot.scanNow ? [false, true] : []) {
        const request = { ...EVERYTHING, reverse, maxRecords: 1, maxBytes: 1000 };
        assert.deepEqual(snapshot.scanNow?.(request), await snapshot.scan(request));
      }
    });
  },

  async "applyBlock, if there is one, does what apply does"({ open }) {
    const [storage, other] = [await open(), await open()];
    if (!storage.applyBlock) return;
    await fill(storage, "amx");
    const entries: Entries = [
      ["a", undefined],
      ["b", "x".repeat(2 ** 20)],
      ["c", ""],
      ["m", "new"],
    ];
    const { writes, ...batch } = batchOn(1, entries, [range("m", "z")]);
    const late = blockOf(batchOn(1, [["late", "1"]]).writes);
    assert.equal(await storage.applyBlock({ ...batch, block: blockOf(writes) }), true);
    assert.equal(await storage.applyBlock({ ...batch, block: late }), false);
    await expectLatest(other, 2, entries);
    await withSnapshot(storage.snapshot({ cached: true }), (snapshot) =>
      expectSnapshot(snapshot, 2, entries),
    );
  },

  async "provisional blocks are seen at once, and last from the next other batch on"({ open }) {
    const storage = await open();
    if (!storage.applyBlock) return;
    const { writes, ...batch } = batchOn(0, [["a", "1"]]);
    const provisional = { ...batch, block: blockOf(writes), provisional: true };
    assert.equal(await storage.applyBlock(provisional), true);
    const other = await open();
    await expectLatest(other, 1, [["a", "1"]]);
    await mustApply(storage, batchOn(1, []));
    await Promise.all([storage.close(), other.close()]);
    await expectLatest(await open(), 2, [["a", "1"]]);
  },

  async "a block to apply can be empty, and stays the caller's"({ open }) {
    const storage = await open();
    if (!storage.applyBlock) return;
    await fill(storage, "ab");
    const { writes: none, ...clearing } = batchOn(1, [], [range("a", "z")]);
    assert.equal(await storage.applyBlock({ ...clearing, block: blockOf(none) }), true);
    await expectLatest(storage, 2, []);
    const { writes, ...batch } = batchOn(2, [["c", "new".repeat(5000)]]);
    const block = blockOf(writes);
    assert.equal(await storage.applyBlock({ ...batch, block }), true);
    assert.deepEqual(block, blockOf(writes), "The block was changed, or its memory was moved.");
    block.fill(0);
    await expectLatest(storage, 3, [["c", "new".repeat(5000)]]);
  },

  async "readBlock, if there is one, gives the latest state, and blocks last until they are released"({
    open,
  }) {
    const [storage, other] = [await open(), await open()];
    if (!storage.readBlock) return;
    await fill(storage, "bdf");
    const first = await storage.readBlock({ ...range("a", "z"), maxRecords: 2, maxBytes: 2 ** 20 });
    const batch = batchOn(1, [["d", "new"]]);
    await mustApply(other, batch);
    (await storage.readBlock(EVERYTHING)).release?.();
    const later = await storage.readBlock({ ...EVERYTHING, ...range("c", "e") });
    assert.deepEqual([first.more, later.more, later.watermark], [true, false, batch.watermark]);
    const values = [first, later]
      .flatMap(({ bytes }) => entriesIn(bytes))
      .map(({ value }) => value && byteString(value));
    assert.deepEqual(values, ["b".repeat(1000), "d".repeat(1000), "new"]);
  },

  async "a block has the bounds of any other page"({ open }) {
    const storage = await open();
    if (!storage.readBlock) return;
    await fill(storage, "bdfh");
    for (const [request, keys, more] of [
      [range("d", "h"), "df", false],
      [range("i", "z"), "", false],
      [{ maxBytes: 1500 }, "bd", true],
      [{ maxRecords: 3 }, "bdf", true],
    ] as const) {
      const block = await storage.readBlock({ ...EVERYTHING, ...request });
      const found = entriesIn(block.bytes)
        .map(({ key }) => byteString(key))
        .join("");
      block.release?.();
      assert.deepEqual({ keys: found, more: block.more }, { keys, more });
    }
  },
};
