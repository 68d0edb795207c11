import type { RowCounts } from "@stillopen/core";
import { Cursor, type OnLinks, type StoredRow } from "./cursor.js";
import { pairedByKey } from "./net-rows.js";
import type { Column, TableShape } from "./table-shape.js";
import type { TableVersion } from "./table-version.js";
import { differenceOf, type RowPair } from "./tree-difference.js";
import { compareValues, folded, isSameValue, type Value } from "./values.js";

/** What the comparisons of all tables between two states share. */
export interface Walk {
  isDirty(page: number): boolean;
  readonly onLinks: OnLinks;
  readonly signal: AbortSignal | undefined;
}

/** One table between two states. It exists in at least one of them. */
export class TableDifference {
  readonly before: TableVersion | undefined;
  readonly after: TableVersion | undefined;
  readonly #walk: Walk;

  constructor(before: TableVersion | undefined, after: TableVersion | undefined, walk: Walk) {
    this.before = before;
    this.after = after;
    this.#walk = walk;
  }

  get name(): string {
    return (this.after ?? this.before)?.table.name ?? "";
  }

  /** As if the table were dropped and created again: all of its old rows, and all of its new ones. */
  apart(): TableDifference[] {
    return [
      ...(this.before ? [new TableDifference(this.before, undefined, this.#walk)] : []),
      ...(this.after ? [new TableDifference(undefined, this.after, this.#walk)] : []),
    ];
  }

  /** With `withMoves`, a row whose key and values stayed counts as changed if it has another rowid. */
  async *pairs(withMoves = false): AsyncGenerator<readonly RowPair[]> {
    const { before, after } = this;
    const columns = before && after ? columnMap(before.shape, after.shape) : [];
    if (!before || !after) return yield* this.#treePairs(false);
    if (!hasSameKey(before.shape, after.shape, columns)) {
      for (const side of this.apart()) yield* side.pairs();
      return;
    }
    const isSameMeaning = hasSameRecords(before, after, columns);
    const isKeyedByRowid = ({ shape }: TableVersion): boolean =>
      shape.key.length === 0 || shape.alias !== undefined;
    const raw = this.#treePairs(isSameMeaning);
    const isInKeyOrder =
      (isKeyedByRowid(before) && isKeyedByRowid(after)) ||
      (await isEmpty(before)) ||
      (await isEmpty(after));
    const paired = isInKeyOrder
      ? raw
      : pairedByKey(raw, (side, row) => (side === "before" ? before : after).identityOf(row));
    const dropped = before.shape.columns.flatMap((_, old) => (columns.includes(old) ? [] : [old]));
    const differs = (old: StoredRow, now: StoredRow): boolean => {
      if (withMoves && old.rowid !== now.rowid) return true;
      const [was, is] = [before.valuesOf(old), after.valuesOf(now)];
      const hasChanged = ({ field, absent }: Column, column: number): boolean => {
        const from = columns[column];
        const earlier = from === undefined ? absent : (was[from] as Value);
        return field !== undefined && !isSameValue(earlier, is[column] as Value);
      };
      return after.shape.columns.some(hasChanged) || dropped.some((column) => was[column] !== null);
    };
    for await (const pairs of paired)
      yield pairs.filter((pair) => !pair.before || !pair.after || differs(pair.before, pair.after));
  }

  async count(withMoves = false): Promise<RowCounts> {
    const counts = { inserted: 0, updated: 0, deleted: 0 };
    for await (const pairs of this.pairs(withMoves)) {
      for (const { before, after } of pairs)
        counts[before ? (after ? "updated" : "deleted") : "inserted"]++;
    }
    return counts;
  }

  #treePairs(isSameMeaning: boolean): AsyncGenerator<RowPair[]> {
    const { before, after } = this;
    const { isDirty, onLinks, signal } = this.#walk;
    const { snapshot, shape } = (after ?? before) as TableVersion;
    const compare = (old: StoredRow, now: StoredRow): number => {
      const [one, other] = [before?.keyOf(old) ?? [], after?.keyOf(now) ?? []];
      for (const [at, { collation, isDescending }] of shape.key.entries()) {
        const order = compareValues(
          one[at] ?? null,
          other[at] ?? null,
          collation,
          snapshot.encoding,
        );
        if (order !== 0) return isDescending ? -order : order;
      }
      return 0;
    };
    return differenceOf(
      new Cursor(before?.snapshot ?? snapshot, before?.table.stored.root ?? 0),
      new Cursor(snapshot, after?.table.stored.root ?? 0, onLinks),
      { isDirty, isSameMeaning, compare, signal },
    );
  }
}

async function isEmpty({ snapshot, table }: TableVersion): Promise<boolean> {
  const root = snapshot.peekTree(table.stored.root) ?? (await snapshot.tree(table.stored.root));
  return root.isLeaf && root.count === 0;
}

/** For each column of the later table, the earlier one that it is: by name, or for a new name by its place. */
function columnMap(before: TableShape, after: TableShape): (number | undefined)[] {
  if (before === after) return after.columns.map((_, column) => column);
  const [old, now] = [before, after].map(({ columns }) =>
    columns.map(({ name }) => folded(name)),
  ) as [string[], string[]];
  return now.map((name, column) => {
    if (old.includes(name)) return old.indexOf(name);
    return column < old.length && !now.includes(old[column] as string) ? column : undefined;
  });
}

function hasSameKey(
  before: TableShape,
  after: TableShape,
  columns: readonly (number | undefined)[],
): boolean {
  return (
    before.hasRowid === after.hasRowid &&
    before.key.length === after.key.length &&
    after.key.every(({ column }, at) => columns[column] === before.key[at]?.column)
  );
}

/** Whether one record is the same row on both sides, as it is after ADD COLUMN or a rename. */
function hasSameRecords(
  before: TableVersion,
  after: TableVersion,
  columns: readonly (number | undefined)[],
): boolean {
  if (before.snapshot.encoding !== after.snapshot.encoding) return false;
  return (
    before.shape === after.shape ||
    (before.shape.alias === after.shape.alias &&
      before.shape.columns.every(({ field, affinity, absent }, column) => {
        const now = after.shape.columns[column];
        return (
          columns[column] === column &&
          now?.field === field &&
          now?.affinity === affinity &&
          isSameValue(now.absent, absent)
        );
      }))
  );
}
