import type { RowChange, RowCounts, SchemaChange } from "@stillopen/core";
import type { Pages } from "../past/pages.js";
import type { StoredRow } from "./cursor.js";
import { DirtyPages } from "./dirty-pages.js";
import { keyMatcher } from "./keys.js";
import { changesBetween, renamesBetween, Schema, type Table, userVersionChange } from "./schema.js";
import { Snapshot } from "./snapshot.js";
import { TableDifference } from "./table-difference.js";
import { Shapes } from "./table-shape.js";
import { TableVersion } from "./table-version.js";
import { folded, plainValue } from "./values.js";

/** Past this many written pages, and half of the file, it is cheaper to compare everything. */
const MANY_PAGES = 1000;

/** What one comparison leaves for the next, whose earlier state is this one's later state. */
export class Knowledge {
  readonly dirtyPages = new DirtyPages();
  readonly shapes = new Shapes();
  last: State | undefined;
  /** Whether every page that changed in the tables was walked. */
  isComplete = true;

  forget(): void {
    this.last = undefined;
    this.dirtyPages.forget();
  }
}

export interface State {
  readonly snapshot: Snapshot;
  readonly schema: Schema;
}

/** Two states of a database, and the rows in which they differ. */
export class Comparison {
  readonly before: State;
  readonly after: State;
  /** The folded names of the tables that were asked for. Undefined for all. */
  readonly chosen: ReadonlySet<string> | undefined;
  readonly #written: ReadonlySet<number> | undefined;
  readonly #knowledge: Knowledge;
  #walks = 0;

  private constructor(
    [before, after]: readonly [State, State],
    written: ReadonlySet<number> | undefined,
    chosen: ReadonlySet<string> | undefined,
    knowledge: Knowledge,
  ) {
    this.before = before;
    this.after = after;
    this.chosen = chosen;
    this.#written = written;
    this.#knowledge = knowledge;
  }

  /** `written` is undefined where no log says which pages differ. */
  static async open(
    earlier: Pages,
    later: Pages,
    written: ReadonlySet<number> | undefined,
    chosen: ReadonlySet<string> | undefined,
    knowledge: Knowledge,
  ): Promise<Comparison> {
    const [old, now] = [await Snapshot.of(earlier), await Snapshot.of(later)];
    const schema = knowledge.last?.schema ?? (await Schema.read(old));
    const isSame = written && old.schemaVersion === now.schemaVersion;
    const before = { snapshot: old, schema };
    const after = { snapshot: now, schema: isSame ? schema : await Schema.read(now) };
    if (!knowledge.isComplete) knowledge.dirtyPages.forget();
    knowledge.dirtyPages.makeRoomFor(Math.max(old.lastPage, now.lastPage));
    knowledge.isComplete = false;
    return new Comparison([before, after], written, chosen, knowledge);
  }

  schemaChanges(): SchemaChange[] {
    const [old, now] = [this.before, this.after];
    const pragmas = this.chosen
      ? []
      : userVersionChange(old.snapshot.userVersion, now.snapshot.userVersion);
    if (old.schema === now.schema) return pragmas;
    const renames = renamesBetween(old.schema, now.schema);
    const changes = changesBetween(old.schema.declared, now.schema.declared).flatMap(
      ({ table, ...change }): SchemaChange[] => {
        const [from, to] =
          renames.find(
            (pair) => change.type === "table" && pair.some(({ name }) => name === change.name),
          ) ?? [];
        if (
          ![table, from?.name, to?.name].some((name) => name !== undefined && this.isChosen(name))
        )
          return [];
        if (!from) return [change];
        return change.action === "drop"
          ? []
          : [{ ...change, action: "rename", from: from.name, before: from.object.sql }];
      },
    );
    return [...changes, ...pragmas];
  }

  isChosen(name: string): boolean {
    return this.chosen?.has(folded(name)) ?? true;
  }

  /** Of the tables that pass a test, those that may differ. */
  async differences(
    isWanted: (table: Table) => boolean,
    signal: AbortSignal | undefined,
  ): Promise<TableDifference[]> {
    const { dirtyPages, shapes } = this.#knowledge;
    // An earlier walk has left the parents as the later state has them.
    if (this.#walks++ > 0) dirtyPages.forget();
    const pairs = this.#tablePairs().filter((pair) =>
      pair.some((table) => table && isWanted(table)),
    );
    const roots = new Set(pairs.flatMap(([old]) => (old ? [old.stored.root] : [])));
    const [written, { snapshot }] = [this.#written, this.before];
    const isMostly = written && written.size > Math.max(MANY_PAGES, snapshot.lastPage / 2);
    const dirty =
      written && !isMostly ? await dirtyPages.find(snapshot, roots, written) : undefined;
    const isDirty = (page: number): boolean => dirty?.has(page) ?? true;
    const walk = { isDirty, onLinks: dirtyPages.noteLinks, signal };
    const versionOf = async (table: Table | undefined, state: State) =>
      table && new TableVersion(table, await shapes.of(table), state.snapshot);
    const differences: TableDifference[] = [];
    for (const [old, now] of pairs) {
      const isInPlace =
        old && old.stored.root === now?.stored.root && old.object.sql === now.object.sql;
      if (isInPlace && !isDirty(old.stored.root)) continue;
      differences.push(
        new TableDifference(
          await versionOf(old, this.before),
          await versionOf(now, this.after),
          walk,
        ),
      );
    }
    return differences;
  }

  async count(signal: AbortSignal | undefined): Promise<Map<string, RowCounts>> {
    const all = new Map<string, RowCounts>();
    for (const difference of await this.#shown(signal)) {
      const counts = await difference.count();
      if (counts.inserted + counts.updated + counts.deleted > 0) all.set(difference.name, counts);
    }
    this.#noteWalked();
    return all;
  }

  async *changes(signal: AbortSignal | undefined, key?: unknown): AsyncGenerator<RowChange[]> {
    for (const difference of await this.#shown(signal)) {
      const [old, now] = await Promise.all(
        [difference.before, difference.after].map(
          async (version) =>
            version && {
              version,
              generated: await this.#knowledge.shapes.generatorOf(version.table, version.shape),
              matches:
                key === undefined ? undefined : keyMatcher(version.table.name, version.shape, key),
            },
        ),
      );
      for await (const pairs of difference.pairs()) {
        yield pairs.flatMap(({ before, after }) => {
          const [side, row] = after ? [now, after] : [old, before];
          const found = row && side?.version.keyOf(row);
          if (!found || side?.matches?.(found) === false) return [];
          return {
            table: difference.name,
            key: found.map(plainValue),
            before: before && old?.version.plainRowOf(before, old.generated),
            after: after && now?.version.plainRowOf(after, now.generated),
          };
        });
      }
    }
    this.#noteWalked();
  }

  /** The earlier versions of the rows that were updated or deleted. */
  async *replacedRows(
    signal: AbortSignal | undefined,
  ): AsyncGenerator<{ version: TableVersion; rows: StoredRow[] }> {
    for (const difference of await this.#shown(signal)) {
      const version = difference.before;
      for await (const pairs of difference.pairs())
        if (version) yield { version, rows: pairs.flatMap(({ before }) => before ?? []) };
    }
    this.#noteWalked();
  }

  #shown(signal: AbortSignal | undefined): Promise<TableDifference[]> {
    return this.differences(
      ({ name, isHidden }) => (this.chosen ? this.isChosen(name) : !isHidden),
      signal,
    );
  }

  /** After a change of the schema, the next comparison can be of other b-trees. */
  #noteWalked(): void {
    this.#knowledge.isComplete = this.#walks === 1 && this.before.schema === this.after.schema;
  }

  #tablePairs(): [Table | undefined, Table | undefined][] {
    const [old, now] = [this.before.schema, this.after.schema];
    if (old === now) return [...now.tables.values()].map((table) => [table, table]);
    const renamedFrom = new Map(renamesBetween(old, now).map(([from, to]) => [to, from]));
    const pairs = [...now.tables].map(([name, table]): [Table | undefined, Table | undefined] => [
      old.tables.get(name) ?? renamedFrom.get(table),
      table,
    ]);
    const kept = new Set(pairs.map(([table]) => table));
    for (const table of old.tables.values()) if (!kept.has(table)) pairs.push([table, undefined]);
    return pairs;
  }
}
