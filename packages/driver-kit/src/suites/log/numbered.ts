import assert from "node:assert/strict";
import type { NumberedLogSink } from "@stillopen/core";
import { seededBytes } from "../../seeded.js";
import { expectBytes } from "../expect.js";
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
    for (const [index, sink] of [second, first].entries()) {
      assert.equal(await sink.create(1, bytesOf(2 + index)), "exists");
      expectBytes(await sink.read(1), bytesOf(1), "The first segment");
    }
  },

  async "exactly one of several racing creates wins"(scope) {
    const racers = await openRacers(scope);
    for (let base = 1; base <= RACE_ROUNDS; base++) {
      const outcomes = await together(
        racers.map((sink, index) => sink.create(base, bytesOf(base * 10 + index))),
      );
      const winner = onlyWinner(outcomes.map((outcome) => outcome !== "exists"));
      for (const sink of racers) {
        expectBytes(await sink.read(base), bytesOf(base * 10 + winner), "The segment");
      }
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
      for (const base of [1, 9]) assert.equal(await sink.read(base), undefined);
    }
  },

  async "the floor is 0 at first, and a raise shows in a handle that slept"({ open }) {
    const [active, sleeper] = [await open(), await open()];
    await add(active, 1, 3, 5);
    assert.equal(await sleeper.floor(), 0);
    for (const base of [3, 2 ** 40]) {
      await active.retire(base);
      for (const sink of [sleeper, active]) assert.equal(await sink.floor(), base);
    }
  },

  async "list leaves out a segment that was created below the floor"({ open }) {
    const [active, sleeper] = [await open(), await open()];
    await add(active, 2, 5);
    await active.retire(5);
    // Either answer is allowed here.
    await sleeper.create(2, bytesOf(0));
    for (const sink of [sleeper, active]) assert.deepEqual(await sink.list(), [5]);
  },

  async "the floor never goes down"(scope) {
    const racers = await openRacers(scope);
    await together(racers.map((sink, index) => sink.retire(10 - index)));
    await (await scope.open()).retire(2);
    assert.equal(await (await scope.open()).floor(), 10);
  },

  async "segments and the floor outlive every handle"({ open, close }) {
    const writer = await open();
    await add(writer, 1, 2);
    await writer.retire(2);
    await close(writer);
    const later = await open();
    assert.equal(await later.floor(), 2);
    expectBytes(await later.read(2), bytesOf(2), "The segment");
  },

  async "a segment goes only once the floor is above it"({ open }) {
    const [active, slow] = [await open(), await open()];
    await add(active, 1, 2);
    await lookDuring(active.retire(2), async () => {
      const found = await slow.read(1);
      if (found) expectBytes(found, bytesOf(1), "The segment");
      else assert.ok((await slow.floor()) === 2, "A segment went before the floor was raised.");
    });
  },
};
