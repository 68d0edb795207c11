import type { Committed } from "@stillopen/store";
import { MISTAKEN_COUNTRY } from "../cities.js";
import { count } from "../output/timeline.js";
import { openStoreAt } from "../setup/location.js";
import type { Stage } from "../stage.js";

export interface Mistake extends Committed {
  /** The cities that it deleted. */
  readonly ids: readonly number[];
}

/** One commit, from a fifth handle, that deletes a whole country. */
export async function makeMistake(stage: Stage): Promise<Mistake> {
  const { witness, timeline } = stage;
  const ids = [...witness.loadedCities]
    .filter(([, { country }]) => country === MISTAKEN_COUNTRY.code)
    .map(([id]) => id);
  await using store = await openStoreAt(stage.store, { create: false });
  const cities = await store.dataSet<number>("cities");
  const mistake = await store.transaction((tx) => {
    for (const id of ids) tx.delete(cities, id);
  });
  witness.committed(mistake, (contents) => {
    for (const id of ids) contents.cities.delete(id);
  });
  const what = `all ${count(ids.length)} cities of ${MISTAKEN_COUNTRY.name}`;
  timeline.event("mistake", `commit ${mistake.position} deletes ${what}`, "red");
  return { ...mistake, ids };
}
