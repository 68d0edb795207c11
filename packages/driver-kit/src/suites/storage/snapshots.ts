import assert from "node:assert/strict";
import type { DataSetStorage } from "@stillopen/core";
import { seededBytes } from "../../seeded.js";
import { expectBytes, orCode } from "../expect.js";
import type { Checks } from "../suite.js";
import {
  batchOn,
  type Entries,
  EVERYTHING,
  entriesOf,
  expectLatest,
  expectSnapshot,
  mustApply,
  range,
  withSnapshot,
} from "./model.js";

const at = (revision: number): Entries => [
  ["a", `${revision}`],
  [`only-${revision}`, "x"],
];

function advance(storage: DataSetStorage, revision: number): Promise<void> {
  return mustApply(storage, batchOn(revision - 1, at(revision), [range("o", "p")]));
}

export const snapshots: Checks<DataSetStorage> = {
  async "a snapshot never shows later batches"({ open }) {
    const [first, second] = [await open(), await open()];
    await advance(first, 1);
    // It is not read until later, to catch one that starts lazily.
    await withSnapshot(first.snapshot(), async (old) => {
      for (let revision = 2; revision <= 6; revision++) {
        await advance(revision % 2 ? first : second, revision);
        await expectLatest(first, revision, at(revision));
        await orCode(
          expectSnapshot(old, 1, [...at(1), [`only-${revision}`, undefined]]),
          "RETIRED",
        );
      }
    });
  },

  async "a cached snapshot is no older than what its handle has returned or applied"({ open }) {
    const [storage, other] = [await open(), await open()];
    const expectAtLeast = (revision: number) =>
      withSnapshot(storage.snapshot({ cached: true }), async (seen) => {
        assert.ok(
          seen.revision >= revision,
          `Expected revision ${revision}, got ${seen.revision}.`,
        );
        await orCode(expectSnapshot(seen, seen.revision, at(seen.revision)), "RETIRED");
      });
    await advance(other, 1);
    await expectAtLeast(1);
    await advance(storage, 2);
    await expectAtLeast(2);
    await advance(other, 3);
    await expectAtLeast(2);
    await expectLatest(storage, 3, at(3));
    await expectAtLeast(3);
  },

  async "the caller may keep a page's records"({ open }) {
    const storage = await open();
    await advance(storage, 1);
    const { records } = await withSnapshot(storage.snapshot(), (seen) => seen.scan(EVERYTHING));
    for (const revision of [2, 3, 4]) {
      await advance(storage, revision);
      await expectLatest(storage, revision, at(revision));
    }
    assert.deepEqual(entriesOf(records), at(1));
  },

  async "a large value comes back unchanged"({ open }) {
    const storage = await open();
    const [key, value] = [Buffer.from("large"), seededBytes(1, 2 ** 20)];
    await mustApply(storage, { ...batchOn(0, []), writes: [{ key, value }] });
    const found = await withSnapshot((await open()).snapshot(), (seen) => seen.get(key));
    expectBytes(found, value, "The value");
  },
};
