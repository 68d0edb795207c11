import { type City, readCities } from "../cities.js";
import { count } from "../output/timeline.js";
import { openStoreAt } from "../setup/location.js";
import type { Stage } from "../stage.js";

const CITIES_PER_COMMIT = 20_000;

export async function loadCities({ store: address, witness, timeline }: Stage): Promise<void> {
  const all = readCities();
  const entries = [...all].sort(([a], [b]) => a - b);
  await using store = await openStoreAt(address);
  const cities = await store.dataSet<number, City>("cities");
  await store.dataSet("moves");
  for (let start = 0; start < entries.length; start += CITIES_PER_COMMIT) {
    const batch = entries.slice(start, start + CITIES_PER_COMMIT);
    const { position } = await store.transaction((tx) => {
      for (const [id, city] of batch) tx.put(cities, id, city);
    });
    witness.loaded(all, position);
  }
  timeline.event("load", `${count(all.size)} cities from GeoNames`);
}
