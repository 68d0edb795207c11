import * as v from "valibot";
import { type Commit, type Point, pointSchema } from "./commit.js";
import { naturalSchema, positionSchema } from "./schema.js";

export const dataSetStateSchema = v.object({
  /** Never used again, even when the name is. */
  id: positionSchema,
  name: v.string(),
  count: naturalSchema,
  digest: naturalSchema,
  /** After an unlogged load: the id that handles know the data set by. */
  origin: v.optional(positionSchema),
  /** Recovery-pending: its records were never logged, and no copy of them served. */
  pending: v.optional(v.literal(true)),
});
export type DataSetState = Readonly<v.InferOutput<typeof dataSetStateSchema>>;

/** An id that an unlogged load is filling. Nobody can see its records yet. */
const loadingSchema = v.object({ id: positionSchema, loader: v.string() });
export type Loading = Readonly<v.InferOutput<typeof loadingSchema>>;

/** A source's catalog at one point. */
export const stateSchema = v.object({
  point: pointSchema,
  dataSets: v.array(dataSetStateSchema),
  loading: v.optional(v.array(loadingSchema)),
});
export interface State {
  readonly point: Point;
  readonly dataSets: readonly DataSetState[];
  readonly loading?: readonly Loading[] | undefined;
}

/** The data sets that exist, and their tallies, kept current by applying commits in order. */
export class Catalog {
  readonly #byId = new Map<number, DataSetState>();
  readonly #ids = new Map<string, number>();
  #loading: readonly Loading[];

  constructor(dataSets: readonly DataSetState[], loading: readonly Loading[] = []) {
    for (const dataSet of dataSets) this.#add(dataSet);
    this.#loading = loading;
  }

  get size(): number {
    return this.#byId.size;
  }

  get loading(): readonly Loading[] {
    return this.#loading;
  }

  get(id: number): DataSetState | undefined {
    return this.#byId.get(id);
  }

  named(name: string): DataSetState | undefined {
    return this.#byId.get(this.#ids.get(name) ?? -1);
  }

  /** In order of id, and so of address. */
  list(): DataSetState[] {
    return [...this.#byId.values()].sort((a, b) => a.id - b.id);
  }

  stateAt(point: Point): State {
    return { point, dataSets: this.list(), loading: this.#loading };
  }

  apply(commit: Commit): void {
    for (const event of commit.events) {
      if (event.type === "create") {
        this.#add({ id: event.dataSet, name: event.name, count: 0, digest: 0 });
      } else if (event.type === "drop") {
        this.#remove(event.dataSet);
      } else if (event.type === "reserve") {
        this.#loading = [...this.#loading, { id: event.dataSet, loader: event.loader }];
      } else if (event.type === "load") {
        const { dataSet: id, name, count, digest, origin } = event;
        this.#remove(id);
        this.#add({ id, name, count, digest, origin });
      }
    }
    for (const { dataSet: id, count, digest } of commit.tallies) {
      const known = this.#byId.get(id);
      if (known) this.#byId.set(id, withTally(known, count, digest));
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
    this.#loading = this.#loading.filter((each) => each.id !== id);
  }
}

/** Spelt out for the usual shapes, since it runs for every commit and a spread is ten times slower. */
function withTally(known: DataSetState, count: number, digest: number): DataSetState {
  const { id, name, origin, pending } = known;
  if (pending) return { ...known, count, digest };
  return origin === undefined ? { id, name, count, digest } : { id, name, count, digest, origin };
}
