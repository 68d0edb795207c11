// The commits of a source in which a record is a row. Its log has both images, so no backup is read.
import {
  type Change,
  type Commit,
  changesIn,
  damaged,
  dataSetOf,
  type RecordReader,
  type RowChange,
  type RowCounts,
  type SchemaChange,
  StillOpenError,
  type StorageWrite,
  throwIfAborted,
  wholeImage,
} from "@stillopen/core/internal";
import { ScratchMap } from "@stillopen/objects/internal";
import type { Line } from "./line.js";

export class RecordRows {
  readonly #line: Line;
  readonly #reader: RecordReader;
  readonly #tables: readonly string[] | undefined;
  readonly #signal: AbortSignal | undefined;
  readonly #names: Map<number, string>;

  constructor(
    line: Line,
    reader: RecordReader,
    tables: readonly string[] | undefined,
    signal: AbortSignal | undefined,
  ) {
    this.#line = line;
    this.#reader = reader;
    this.#tables = tables;
    this.#signal = signal;
    this.#names = new Map(line.dataSets.map(({ id, name }) => [id, name]));
  }

  /** The data sets that have been met so far. Undefined where a table is something else. */
  get knownTables(): string[] | undefined {
    return this.#reader.dataSets ? undefined : [...new Set(this.#names.values())];
  }

  async *commits(from: number, through: number): AsyncGenerator<{ commit: Commit; time: number }> {
    for await (const { commits, time } of this.#line.batches(from, through)) {
      throwIfAborted(this.#signal);
      for (const commit of commits) {
        this.#learnNames(commit);
        if (commit.position >= from && commit.position <= through) yield { commit, time };
      }
    }
  }

  /** A data set that is dropped or loaded has no changes in the log, so this is all that shows of it. */
  async schemaChanges({ events }: Commit): Promise<SchemaChange[]> {
    const changes: SchemaChange[] = [];
    // A load also drops what it replaces.
    for (const event of events.at(-1)?.type === "load" ? events.slice(-1) : events) {
      if (event.type !== "create" && event.type !== "drop" && event.type !== "load") continue;
      const name = this.#names.get(event.dataSet) ?? (await this.#findName(event.dataSet));
      if (!this.#reader.dataSets && this.#isChosen(name))
        changes.push({ action: event.type, type: "data set", name });
    }
    return changes;
  }

  async count(commit: Commit): Promise<Map<string, RowCounts>> {
    const tables = new Map<string, RowCounts>();
    for await (const changes of this.#changesOf(commit)) {
      for (const { key, before, after } of changes) {
        const row = this.#rowOf(key, before, after);
        if (!row) continue;
        const counts = tables.get(row.table) ?? { inserted: 0, updated: 0, deleted: 0 };
        counts[before ? (after ? "updated" : "deleted") : "inserted"]++;
        tables.set(row.table, counts);
      }
    }
    return tables;
  }

  /** The net change of a range, which has to be all there. */
  async net(
    from: number,
    to: number,
  ): Promise<{
    schema: SchemaChange[];
    rows(): AsyncGenerator<RowChange[]>;
    close(): Promise<void>;
  }> {
    const [first, last] = [new ScratchMap("first"), new ScratchMap("last")];
    const close = async (): Promise<void> =>
      void (await Promise.all([first.close(), last.close()]));
    const schema: SchemaChange[] = [];
    try {
      let next = from;
      for await (const { commit } of this.commits(from, to)) {
        if (commit.position !== next) break;
        next++;
        schema.push(...(await this.schemaChanges(commit)));
        for await (const changes of this.#changesOf(commit)) {
          await first.put(changes.map(({ key, before }) => ({ key, value: before })));
          await last.put(changes.map(({ key, after }) => ({ key, value: after })));
        }
      }
      if (next <= to) throw logIsGone(next);
    } catch (error) {
      await close();
      throw error;
    }
    return { schema, rows: () => this.#zipped(first, last), close };
  }

  /** The two maps have the same keys. */
  async *#zipped(first: ScratchMap, last: ScratchMap): AsyncGenerator<RowChange[]> {
    const afters = last.entries()[Symbol.asyncIterator]();
    let waiting: readonly StorageWrite[] = [];
    for await (const befores of first.entries()) {
      throwIfAborted(this.#signal);
      while (waiting.length < befores.length) waiting = waiting.concat((await afters.next()).value);
      yield befores.flatMap(
        ({ key, value }, at) => this.#rowOf(key, value, waiting[at]?.value) ?? [],
      );
      waiting = waiting.slice(befores.length);
    }
  }

  /** Those of the data sets that have rows, each of which has its name known by then. */
  async *#changesOf(
    commit: Commit,
  ): AsyncGenerator<
    { key: Uint8Array; before: Uint8Array | undefined; after: Uint8Array | undefined }[]
  > {
    for (const { dataSet } of commit.tallies)
      if (!this.#names.has(dataSet)) await this.#findName(dataSet);
    const hasRows = ({ key }: Change): boolean =>
      this.#reader.dataSets?.includes(this.#names.get(dataSetOf(key)) ?? "") ?? true;
    for await (const parts of changesIn([commit])) {
      for (const { changes } of parts) {
        yield changes.filter(hasRows).map(({ key, before, after }) => {
          if (typeof before === "number")
            throw damaged(`The log lacks a before image at position ${commit.position}.`);
          return { key, before, after: wholeImage(after) };
        });
      }
    }
  }

  #rowOf(
    address: Uint8Array,
    before: Uint8Array | undefined,
    after: Uint8Array | undefined,
  ): RowChange | undefined {
    if (before && after ? Buffer.compare(before, after) === 0 : before === after) return undefined;
    const dataSet = this.#names.get(dataSetOf(address)) ?? "";
    const row = this.#reader.rowOf({ dataSet, address, before, after });
    return row && this.#isChosen(row.table) ? row : undefined;
  }

  #isChosen(table: string): boolean {
    return this.#tables?.includes(table) ?? true;
  }

  #learnNames({ events }: Commit): void {
    for (const event of events)
      if (event.type === "create" || event.type === "load")
        this.#names.set(event.dataSet, event.name);
  }

  /** A data set's id is the position that created it, or that began its load. One whose log is gone goes by that. */
  async #findName(id: number): Promise<string> {
    for await (const _ of this.commits(id, this.#line.head)) if (this.#names.has(id)) break;
    const name = this.#names.get(id) ?? `#${id}`;
    this.#names.set(id, name);
    return name;
  }
}

function logIsGone(position: number): StillOpenError {
  return new StillOpenError("RETIRED", `The log of position ${position} is no longer at hand.`, {
    hint: "Give a repository that has it (--repository). log lists the commits that can be read.",
  });
}
