import assert from "node:assert/strict";
import type { DataSetStorage } from "@stillopen/core";
import { seededRandom } from "../../seeded.js";
import { orCode } from "../expect.js";
import { lookDuring, onlyWinner, openRacers, RACE_ROUNDS, together } from "../race.js";
import type { Checks } from "../suite.js";
import {
  batchOn,
  type Entries,
  expectLatest,
  expectSnapshot,
  mustApply,
  range,
  withSnapshot,
} from "./model.js";

const entries = (values: Record<string, string | undefined>): Entries => Object.entries(values);

export const applying: Checks<DataSetStorage> = {
  async "new storage has revision 0, watermark 0, no note and no record"({ open }) {
    await expectLatest(await open(), 0, entries({ a: undefined }));
  },

  async "a batch shows at once in every handle"({ open }) {
    const [writer, reader] = [await open(), await open()];
    await expectLatest(reader, 0, []);
    await mustApply(writer, batchOn(0, entries({ a: "1", b: "2" })));
    for (const storage of [reader, writer])
      await expectLatest(storage, 1, entries({ a: "1", b: "2" }));
  },

  async "a batch outlives every handle"({ open, close }) {
    const writer = await open();
    await mustApply(writer, batchOn(0, entries({ a: "1" })));
    await close(writer);
    await expectLatest(await open(), 1, entries({ a: "1" }));
  },

  async "a batch with no write still moves the revision, watermark and note"({ open }) {
    const storage = await open();
    await mustApply(storage, batchOn(0, []));
    await expectLatest(storage, 1, []);
  },

  async "a write replaces or deletes, and an empty value is a record"({ open }) {
    const storage = await open();
    await mustApply(storage, batchOn(0, entries({ a: "1", b: "2", c: "3", d: "4" })));
    const changes = { a: "new", b: undefined, c: "", missing: undefined };
    await mustApply(storage, batchOn(1, entries(changes)));
    await expectLatest(storage, 2, entries({ ...changes, d: "4" }));
  },

  async "a batch empties its ranges, ends excluded, before its writes"({ open }) {
    const storage = await open();
    await mustApply(storage, batchOn(0, entries({ a: "1", b: "2", c: "3", d: "4", x: "5" })));
    await mustApply(storage, batchOn(1, entries({ c: "new" }), [range("b", "d"), range("w", "z")]));
    await expectLatest(
      storage,
      2,
      entries({ a: "1", b: undefined, c: "new", d: "4", x: undefined }),
    );
  },

  async "a batch on an old revision is refused and changes nothing"({ open }) {
    const [writer, late] = [await open(), await open()];
    await expectLatest(late, 0, []);
    for (const revision of [0, 1, 2])
      await mustApply(writer, batchOn(revision, entries({ a: "1" })));
    for (const storage of [late, writer]) {
      for (const revision of [0, 2]) {
        const applied = await storage.apply(
          batchOn(revision, entries({ b: "2" }), [range("a", "z")]),
        );
        assert.ok(applied === false, `A batch on revision ${revision} of 3 was not refused.`);
      }
      await expectLatest(storage, 3, entries({ a: "1", b: undefined }));
    }
  },

  async "exactly one of several racing batches wins"(scope) {
    const racers = await openRacers(scope);
    const expected: [string, string][] = [];
    for (let round = 0; round < RACE_ROUNDS; round++) {
      const won = await together(
        racers.map((storage, index) => storage.apply(batchOn(round, [[`${round}-${index}`, "x"]]))),
      );
      expected.push([`${round}-${onlyWinner(won)}`, "x"]);
      for (const storage of racers) await expectLatest(storage, round + 1, expected);
    }
  },

  async "a batch that is being applied shows whole or not at all"({ open }) {
    const [writer, reader] = [await open(), await open()];
    const at = (revision: number): Entries =>
      [..."abcdefgh"].map((key) => [key, revision === 0 ? undefined : `${revision}`]);
    for (let revision = 0; revision < RACE_ROUNDS; revision++) {
      const batch = batchOn(revision, at(revision + 1), [range("a", "z")]);
      await lookDuring(mustApply(writer, batch), () =>
        withSnapshot(reader.snapshot(), async (seen) => {
          await orCode(expectSnapshot(seen, seen.revision, at(seen.revision)), "RETIRED");
        }),
      );
    }
  },

  async "many batches from two handles add up as they would in a map"({ open }) {
    const [first, second] = [await open(), await open()];
    const random = seededRandom(1);
    const keys = [..."abcdefghijklmnop"];
    const model = new Map<string, string | undefined>(keys.map((key) => [key, undefined]));
    for (let revision = 0; revision < 24; revision++) {
      const clears = revision % 5 === 4;
      if (clears) for (const key of "efghij") model.set(key, undefined);
      const changes: Entries = keys
        .filter(() => random() < 0.3)
        .map((key) => [key, random() < 0.3 ? undefined : `${key}${revision}`]);
      for (const [key, value] of changes) model.set(key, value);
      const batch = batchOn(revision, changes, clears ? [range("e", "k")] : []);
      await mustApply(random() < 0.5 ? first : second, batch);
      if (revision % 4 === 3) await expectLatest(first, revision + 1, [...model]);
    }
  },
};
