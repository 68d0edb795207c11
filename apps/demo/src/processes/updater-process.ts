// One updater. It notes each move before trying it, and again once told that it has committed.
import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Move, Note } from "../check/witness.js";
import type { City } from "../cities.js";
import { openStoreAt, type StoreAddress } from "../setup/location.js";
import { orders, tellParent } from "./parent.js";

export interface UpdaterOrders {
  readonly name: string;
  readonly address: StoreAddress;
  readonly cityIds: readonly number[];
  readonly pauseMs: number;
}

const { name, address, cityIds, pauseMs } = await orders<UpdaterOrders>();
const store = await openStoreAt(address, { create: false });
const cities = await store.dataSet<number, City>("cities");
const moves = await store.dataSet<string, Move>("moves");
const note: (entry: Note) => Promise<void> = tellParent;

function chooseMove(): Move {
  const first = randomInt(cityIds.length);
  const second = (first + randomInt(1, cityIds.length)) % cityIds.length;
  const [from, to] = [cityIds[first] as number, cityIds[second] as number];
  return { from, to, people: randomInt(1, 100) };
}

for (let serial = 1; ; serial++) {
  const [id, move] = [`${name}-${serial}`, chooseMove()];
  await note({ trying: { id, move } });
  const { position, time } = await store.transaction(async (tx) => {
    const [from, to] = await Promise.all([tx.get(cities, move.from), tx.get(cities, move.to)]);
    if (!from || !to) throw new Error(`City ${from ? move.to : move.from} is missing.`);
    tx.put(cities, move.from, { ...from, population: from.population - move.people });
    tx.put(cities, move.to, { ...to, population: to.population + move.people });
    tx.put(moves, id, move);
  });
  await note({ committed: { position, time } });
  await sleep(pauseMs);
}
