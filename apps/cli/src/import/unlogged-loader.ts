import type { Entry, Store } from "@stillopen/store";
import { badInput, type Failure, failureOf } from "../failure.js";

/** Replaces a data set with all of the records, or leaves it as it was. */
export class UnloggedLoader {
  records = 0;
  position: number | undefined;
  readonly #openStore: () => Promise<Store>;
  readonly #name: string;
  readonly #signal: AbortSignal;

  constructor(openStore: () => Promise<Store>, dataSet: string, signal: AbortSignal) {
    this.#openStore = openStore;
    this.#name = dataSet;
    this.#signal = signal;
  }

  async load(groups: AsyncGenerator<readonly Entry[]>): Promise<void> {
    // The store is opened for the first record, so that input that starts badly creates none.
    let first = await groups.next();
    while (!first.done && first.value.length === 0) first = await groups.next();
    if (first.done) {
      const hint = "An unlogged import replaces the data set, so check what feeds it.";
      throw badInput("The input holds no records.", hint);
    }
    async function* records(start: readonly Entry[]): AsyncGenerator<Entry> {
      yield* start;
      for await (const group of groups) yield* group;
    }
    await using store = await this.#openStore();
    const loaded = await store.loadUnlogged(this.#name, records(first.value), {
      signal: this.#signal,
    });
    this.records = loaded.count;
    this.position = loaded.position;
  }

  explain(error: unknown): Failure {
    const failure = failureOf(error);
    const { records } = this;
    if (this.position !== undefined)
      return failure.leaving("Every line was imported.", { records });
    const unknown = failure.code === "COMMIT_UNKNOWN";
    return failure.leaving(
      unknown ? "It was imported whole or not at all." : "Nothing was imported.",
      { records },
    );
  }
}
