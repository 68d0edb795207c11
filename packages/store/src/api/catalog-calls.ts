import { dataSetNotFound } from "@stillopen/core/internal";
import { checkDataSetCount } from "../limits.js";
import type { Engine } from "../updater/engine.js";
import type { Committed } from "../updater/proposal.js";
import { originOf } from "./resolve.js";

/** The id that handles know a data set by, or undefined if there is none of that name. */
export async function findDataSet(engine: Engine, name: string): Promise<number | undefined> {
  (await engine.view()).release();
  const { catalog, head } = engine.replica;
  const found = catalog.named(name);
  const id = found && originOf(found);
  await engine.harden(id ?? head.position);
  return id;
}

export async function createDataSet(engine: Engine, name: string): Promise<number> {
  await engine.waitOutHold();
  let id = 0;
  await engine.change((catalog, position) => {
    const found = catalog.named(name);
    id = found ? originOf(found) : position;
    if (found) return [];
    checkDataSetCount(catalog.size + 1);
    return [{ type: "create", dataSet: id, name }];
  });
  return id;
}

export async function dropDataSet(engine: Engine, name: string): Promise<Committed> {
  if ((await findDataSet(engine, name)) === undefined) throw dataSetNotFound(name);
  await engine.waitOutHold();
  const { point, dataSets } = await engine.change((catalog) => {
    const found = catalog.named(name);
    return found ? [{ type: "drop", dataSet: found.id, name }] : [];
  });
  if (!dataSets.some((each) => each.name === name)) throw dataSetNotFound(name);
  return { position: point.position, time: point.time };
}
