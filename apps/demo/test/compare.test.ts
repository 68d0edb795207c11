import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect, onTestFinished, test } from "vitest";
import { compare } from "../src/check/compare.js";
import { Witness } from "../src/check/witness.js";
import { scratchFolder } from "./run-demo.js";

const ACKNOWLEDGED = { from: 1, to: 2, people: 10 };
const IN_FLIGHT = { from: 2, to: 3, people: 5 };

/** Three cities of 100, after one acknowledged move and with another unanswered. */
async function setUp() {
  const store = await openStore(local(scratchFolder()));
  onTestFinished(() => store.close());
  const [cities, moves] = [await store.dataSet("cities"), await store.dataSet("moves")];
  const write = (populations, entries = {}) =>
    store.transaction((tx) => {
      for (const [id, population] of Object.entries(populations)) {
        tx.put(cities, Number(id), { population });
      }
      for (const [id, move] of Object.entries(entries)) tx.put(moves, id, move);
    });
  const witness = new Witness();
  const loaded = new Map([1, 2, 3].map((id) => [id, { population: 100 }]));
  witness.loaded(loaded, (await write({ 1: 100, 2: 100, 3: 100 })).position);
  witness.hear("A", { trying: { id: "A-1", move: ACKNOWLEDGED } });
  const committed = await write({ 1: 90, 2: 110 }, { "A-1": ACKNOWLEDGED });
  witness.hear("A", { committed });
  witness.hear("B", { trying: { id: "B-1", move: IN_FLIGHT } });
  const check = (extraPositions = 0, time?) =>
    compare(store, witness, { position: committed.position + extraPositions, time });
  return { store, cities, moves, write, witness, committed, check };
}

test("accepts a move in flight that left no trace, or that committed whole", async () => {
  const { write, check } = await setUp();
  expect(await check()).toEqual({ counts: { cities: 3, moves: 1 }, landed: [] });
  await write({ 2: 105, 3: 105 }, { "B-1": IN_FLIGHT });
  expect(await check(1)).toMatchObject({ counts: { moves: 2 }, landed: [{ id: "B-1" }] });
});

test.each([
  ["a wrong record", ({ write }) => write({ 3: 101 }), "cities: wrong record 3"],
  ["a missing record", ({ cities }) => cities.delete(3), "cities: missing record 3"],
  ["an extra record", ({ write }) => write({ 4: 100 }), "cities: extra record 4"],
  ["a lost move", ({ moves }) => moves.delete("A-1"), 'moves: missing record "A-1"'],
  ["an extra data set", ({ store }) => store.dataSet("towns"), "extra data set towns"],
])("fails on %s", async (_, spoil, message) => {
  const stage = await setUp();
  await spoil(stage);
  await expect(stage.check()).rejects.toThrow(`(differences: 1).\n  ${message}`);
});

test.each([
  ["without its entry", { 2: 105, 3: 105 }, {}, 0, "wrong record 2"],
  ["with one city of two", { 2: 105 }, { "B-1": IN_FLIGHT }, 1, "wrong record 3"],
  ["that has no position", { 2: 105, 3: 105 }, { "B-1": IN_FLIGHT }, 0, "the position is"],
  ["that took a position and vanished", {}, {}, 1, "the position is"],
])("fails on a move in flight %s", async (_, populations, entries, positions, message) => {
  const { write, check } = await setUp();
  await write(populations, entries);
  await expect(check(positions)).rejects.toThrow(message);
});

test("fails on a gap below an acknowledged position that no move explains", async () => {
  const { witness, committed, check } = await setUp();
  witness.committed({ position: committed.position + 2, time: committed.time });
  await expect(check(1)).rejects.toThrow("was acknowledged");
});

test("a time includes the commits at it, and none after it", async () => {
  const { committed, check } = await setUp();
  await expect(check(0, committed.time)).resolves.toMatchObject({ counts: { moves: 1 } });
  await expect(check(0, committed.time - 1)).rejects.toThrow('extra record "A-1"');
});
