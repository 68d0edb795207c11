import { history, undo } from "@stillopen/backup";
import type { City } from "../cities.js";
import { count } from "../output/timeline.js";
import { openStoreAt } from "../setup/location.js";
import type { Stage } from "../stage.js";
import type { Mistake } from "./make-mistake.js";

/** Goes as an operator would: from one missing city to the commit, and then backs that out. */
export async function undoMistake(stage: Stage, { ids }: Mistake): Promise<void> {
  const { timeline, witness } = stage;
  const cityOf = (id: number): City => witness.loadedCities.get(id) as City;
  const missed = ids.reduce((a, b) => (cityOf(a).population >= cityOf(b).population ? a : b));
  await using repository = await stage.openRepository();
  await using store = await openStoreAt(stage.store, { create: false });

  let culprit: number | undefined;
  for await (const { action, position } of history(store, "cities", missed, { repository })) {
    if (action === "delete") culprit = position;
  }
  if (culprit === undefined) throw new Error(`History shows no delete of ${cityOf(missed).name}.`);
  timeline.event("history", `${cityOf(missed).name} was deleted by commit ${culprit}`);

  const { position, records } = await undo(store, culprit, { repository });
  if (position === undefined) throw new Error(`The undo of commit ${culprit} committed nothing.`);
  witness.committed({ position, time: Date.now() }, ({ cities }) => {
    for (const id of ids) cities.set(id, cityOf(id));
  });
  timeline.event("undo", `commit ${position} puts ${count(records.length)} cities back`, "green");
}
