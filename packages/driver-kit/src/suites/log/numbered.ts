import assert from "node:assert/strict";
import type { NumberedLogSink } from "@stillopen/core";
import { seededBytes } from "../../seeded.js";
import { expectBytes, expectCode, orCode } from "../expect.js";
import { lookDuring, onlyWinner, openRacers, RACE_ROUNDS, together } from "../race.js";
import type { Checks } from "../suite.js";

const bytesOf = (base: number): Buffer => seededBytes(base, 20_000);

async function add(sink: NumberedLogSink, ...bases: number[]): Promise<void> {
  for (const base of bases) assert.equal(await sink.create(base, bytesOf(base)), "created");
}

export const numbered: Checks<NumberedLogSink> = {
  async "a segment is undefined until it is created, then shows in every handle"({ open }) {
    const [writer, reader] = [await open(), await open()];
    assert.deepEqual(await reader.list(), []);
    assert.equal(await reader.read(1), undefined);
    await add(writer, 1);
    for (const sink of [reader, writer]) {
      expectBytes(await sink.read(1), bytesOf(1), "The segment");
      assert.deepEqual(await sink.list(), [1]);
      assert.equal(await sink.read(2), undefined);
    }
  },

  async "list is in ascending order of number"({ open }) {
    const sink = await open();
    const bases = [1, 2, 9, 10, 16, 100, 2 ** 32, 2 ** 40];
    await add(sink, ...bases);
    assert.deepEqual(await (await open()).list(), bases);
  },

  async "create leaves a taken number as it is"({ open }) {
    const [first, second] = [await open(), await open()];
    await add(first, 1);
    for (const sink of [second, first]) {
      assert.equal(await sink.create(1, bytesOf(2)), "exists");
      expectBytes(await sink.read(1), bytesOf(1), "The first segment");
    }
  },

  async "exactly one of several racing creates wins"(scope) {
    const racers = await openRacers(scope);
    for (let base = 1; base <= RACE_ROUNDS; base++) {
      const outcomes = await together(
        racers.map((sink, index) => sink.create(base, bytesOf(index))),
      );
      const winner = onlyWinner(outcomes.map((outcome) => outcome !== "exists"));
      for (const sink of racers) expectBytes(await sink.read(base), bytesOf(winner), "The segment");
    }
  },

  async "a segment that is being created shows whole or not at all"({ open }) {
    const [writer, reader] = [await open(), await open()];
    const bytes = seededBytes(1, 2 ** 20);
    await lookDuring(writer.create(1, bytes), async () => {
      const found = await reader.read(1);
      if (found) expectBytes(found, bytes, "The segment");
    });
    expectBytes(await reader.read(1), bytes, "The finished segment");
  },

  async "retire removes the segments below the floor, and no others"({ open }) {
    const [first, second] = [await open(), await open()];
    await add(first, 1, 9, 10, 100);
    await second.retire(10);
    for (const sink of [first, second]) {
      assert.deepEqual(await sink.list(), [10, 100]);
      expectBytes(await sink.read(10), bytesOf(10), "The segment at the floor");
      assert.equal(await sink.read(101), undefined);
    }
  },

  async "a read below the floor throws RETIRED, in a handle that slept too"({ open }) {
    const [active, sleeper] = [await open(), await open()];
    await sleeper.read(1);
    await add(active, 1, 3, 5);
    await active.retire(5);
    for (const sink of [sleeper, active]) {
      for (const base of [1, 4]) await expectCode(sink.read(base), "RETIRED", `Reading ${base}`);
    }
  },

  async "a create below the floor throws RETIRED, in a handle that slept too"({ open }) {
    const [active, sleeper] = [await open(), await open()];
    await add(sleeper, 1);
    await add(active, 2, 5);
    await active.retire(5);
    for (const sink of [sleeper, active]) {
      for (const base of [2, 4]) {
        await expectCode(sink.create(base, bytesOf(0)), "RETIRED", `Creating ${base}`);
      }
    }
    assert.deepEqual(await active.list(), [5]);
  },

  async "the floor never goes down"({ open }) {
    const [first, second] = [await open(), await open()];
    await add(first, 1, 2, 3);
    await first.retire(3);
    await second.retire(2);
    await expectCode((await open()).read(2), "RETIRED", "Reading 2");
  },

  async "segments and the floor outlive every handle"({ open, close }) {
    const writer = await open();
    await add(writer, 1, 2);
    await writer.retire(2);
    await close(writer);
    const later = await open();
    await expectCode(later.read(1), "RETIRED", "Reading 1");
    expectBytes(await later.read(2), bytesOf(2), "The segment");
  },

  async "a segment that is being retired is never taken for a free number"({ open }) {
    const [active, slow] = [await open(), await open()];
    await add(active, 1, 2);
    await lookDuring(active.retire(2), async () => {
      const found = await orCode(slow.read(1), "RETIRED");
      if (found !== "RETIRED") expectBytes(found, bytesOf(1), "The segment");
      assert.notEqual(await orCode(slow.create(1, bytesOf(0)), "RETIRED"), "created");
    });
  },
};
