import * as v from "valibot";
import { type Commit, pointSchema } from "./commit.js";
import { naturalSchema } from "./schema.js";

export const dataSetStateSchema = v.object({
  /** Never used again, even when the name is. */
  id: naturalSchema,
  name: v.string(),
  count: naturalSchema,
  digest: naturalSchema,
});
export type DataSetState = Readonly<v.InferOutput<typeof dataSetStateSchema>>;

/** A source's catalog at one point. */
export const stateSchema = v.object({ point: pointSchema, dataSets: v.array(dataSetStateSchema) });
export interface State {
  readonly point: v.InferOutput<typeof pointSchema>;
  readonly dataSets: readonly DataSetState[];
}

/** The data sets that exist, and their tallies, kept current by applying commits in order. */
export class Catalog {
  readonly #byId = new Map<number, DataSetState>();
  readonly #ids = new Map<string, number>();

  constructor(dataSets: readonly DataSetState[]) {
    for (const dataSet of dataSets) this.#add(dataSet);
  }

  get size(): number {
    return this.#byId.size;
  }

  get(id: number): DataSetState | undefined {
    return this.#byId.get(id);
  }

  idOf(name: string): number | undefined {
    return this.#ids.get(name);
  }

  /** In order of id, and so of address. */
  list(): DataSetState[] {
    return [...this.#byId.values()].sort((a, b) => a.id - b.id);
  }

  apply(commit: Commit): void {
    for (const event of commit.events) {
      if (event.type === "create") {
        this.#add({ id: event.dataSet, name: event.name, count: 0, digest: 0 });
      } else if (event.type === "drop") {
        this.#remove(event.dataSet);
      }
    }
    for (const { dataSet: id, count, digest } of commit.tallies) {
      const known = this.#byId.get(id);
      if (known) this.#byId.set(id, { id, name: known.name, count, digest });
    }
  }

  #add(dataSet: DataSetState): void {
    this.#byId.set(dataSet.id, dataSet);
    this.#ids.set(dataSet.name, dataSet.id);
  }

  #remove(id: number): void {
    const known = this.#byId.get(id);
    if (known) this.#ids.delete(known.name);
    this.#byId.delete(id);
  }
}
