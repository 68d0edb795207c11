import type { Comparison, State } from "../rows/comparison.js";
import { rowsOf, type StoredRow } from "../rows/cursor.js";
import { changesBetween, renamesBetween, type Table } from "../rows/schema.js";
import { idOf, isInternal, type SchemaObject } from "../rows/schema-object.js";
import type { TableDifference } from "../rows/table-difference.js";
import type { TableVersion } from "../rows/table-version.js";
import { decodeRecord, folded } from "../rows/values.js";

/** What leads from one state to another, apart from the rows themselves. All names in sets and maps are folded. */
export interface Work {
  /** A table whose definition differs is dropped and created again, with all that is on it. */
  readonly removed: readonly SchemaObject[];
  readonly added: readonly SchemaObject[];
  /** The shadow tables that come with the added virtual tables. */
  readonly addedShadows: readonly SchemaObject[];
  /** The tables that stay and have rows to change, each with whether any of those is updated. */
  readonly changed: ReadonlyMap<string, boolean>;
  /** The virtual tables of the first state, each with whether its shadow tables change. */
  readonly virtualTables: ReadonlyMap<string, boolean>;
  /** The AUTOINCREMENT counters that have to be at least so high. */
  readonly sequences: ReadonlyMap<string, bigint>;
  readonly userVersion: { readonly from: number; readonly to: number } | undefined;
  /** Whether only some tables were asked for. */
  readonly isPartial: boolean;
}

/** The rows of one table that have to change. */
export interface TableWork {
  readonly role: "kept" | "removed" | "added";
  readonly version: TableVersion;
  /** `from` is the row that goes, and `to` the one that comes. Both are read by `version`. */
  rows(): AsyncGenerator<{ from: StoredRow | undefined; to: StoredRow | undefined }[]>;
}

export async function workOf(
  comparison: Comparison,
  reverse: boolean,
  signal: AbortSignal | undefined,
): Promise<{ work: Work; tables: TableWork[]; from: State; to: State }> {
  const { before, after } = comparison;
  const [from, to] = reverse ? [after, before] : [before, after];
  const renames = renamesBetween(from.schema, to.schema).map((pair) =>
    pair.map(({ name }) => name),
  );
  const isChosen = (name: string): boolean =>
    (renames.find((names) => names.includes(name)) ?? [name]).some((each) =>
      comparison.isChosen(each),
    );
  const changes = changesBetween(from.schema.declared, to.schema.declared).filter(({ table }) =>
    isChosen(table),
  );
  const differing = new Set(changes.map(idOf));
  const isAffected = (each: SchemaObject): boolean =>
    differing.has(idOf(each)) || differing.has(idOf({ type: "table", name: each.table }));
  const [removed, added] = [
    from.schema.declared.filter(isAffected),
    to.schema.declared.filter(isAffected),
  ];

  const ownerOf = ({ owner, name }: Table): string => owner?.object.name ?? name;
  const isWanted = (table: Table): boolean =>
    !isInternal(table.name) && (isChosen(table.name) || isChosen(ownerOf(table)));
  const changed = new Map<string, boolean>();
  const virtualTables = new Map(
    from.schema.virtualTables.map(({ object }) => [folded(object.name), false]),
  );
  const tables: TableWork[] = [];
  for (const difference of await comparison.differences(isWanted, signal)) {
    const version = (difference.after ?? difference.before) as TableVersion;
    const isRebuilt = differing.has(idOf({ type: "table", name: ownerOf(version.table) }));
    if (isRebuilt || !difference.before || !difference.after) {
      for (const side of difference.apart())
        tables.push(
          tableWorkOf(side, reverse, (side.after === undefined) === reverse ? "added" : "removed"),
        );
      continue;
    }
    const { inserted, updated, deleted } = await difference.count(true);
    if (inserted + updated + deleted === 0) continue;
    if (version.table.owner) virtualTables.set(folded(ownerOf(version.table)), true);
    else changed.set(folded(version.table.name), updated > 0);
    tables.push(tableWorkOf(difference, reverse, "kept"));
  }

  const [had, wanted] = [await sequencesOf(from), await sequencesOf(to)];
  const sequences = new Map<string, bigint>();
  for (const [name, value] of wanted) {
    const reached = had.get(name) ?? 0n;
    const isNew = differing.has(idOf({ type: "table", name }));
    if (isChosen(name) && (isNew || value > reached))
      sequences.set(name, value > reached ? value : reached);
  }
  const versions = { from: from.snapshot.userVersion, to: to.snapshot.userVersion };
  const isPartial = comparison.chosen !== undefined;
  const userVersion = isPartial || versions.from === versions.to ? undefined : versions;
  const addedShadows = tables.flatMap(({ role, version: { table } }) =>
    role === "added" && table.owner ? [table.stored] : [],
  );
  const work = {
    removed,
    added,
    addedShadows,
    changed,
    virtualTables,
    sequences,
    userVersion,
    isPartial,
  };
  return { work, tables, from, to };
}

function tableWorkOf(
  difference: TableDifference,
  reverse: boolean,
  role: TableWork["role"],
): TableWork {
  return {
    role,
    version: (difference.after ?? difference.before) as TableVersion,
    async *rows() {
      // A full-text index can go by a rowid that the table's own key does not show.
      for await (const pairs of difference.pairs(true))
        yield pairs.map(({ before, after }) =>
          reverse ? { from: after, to: before } : { from: before, to: after },
        );
    },
  };
}

async function sequencesOf({ schema, snapshot }: State): Promise<Map<string, bigint>> {
  const sequences = new Map<string, bigint>();
  const root = schema.tables.get("sqlite_sequence")?.stored.root ?? 0;
  for await (const { record } of rowsOf(snapshot, root)) {
    const [name, value] = decodeRecord(record, snapshot.encoding);
    if (typeof name === "string" && typeof value === "bigint") sequences.set(name, value);
  }
  return sequences;
}
