// Foreign keys are off during an undo, so that no cascade runs again. These checks stand in for them.
import type { Connection } from "../binding.js";
import { isVirtual, type SchemaObject } from "../rows/schema-object.js";
import { joined, quoted } from "../rows/sql-text.js";
import { folded } from "../rows/values.js";
import type { StagedTable } from "./staged-table.js";

export interface ForeignKey {
  readonly child: string;
  readonly parent: string;
  readonly hasParent: boolean;
  /** The child's columns, each with the parent's and that one's collation. */
  readonly parts: readonly { from: string; to: string; collation: string }[];
}

/** As the database has them now. */
export function foreignKeysIn(
  connection: Connection,
  objects: readonly SchemaObject[],
): ForeignKey[] {
  const pragma = (which: string, of: string) =>
    connection.prepare(`PRAGMA ${which}(${quoted(of)})`).all();
  const tables = objects.filter((each) => each.type === "table" && !isVirtual(each));
  return tables.flatMap(({ name: child }) => {
    const rows = pragma("foreign_key_list", child);
    return rows
      .filter(({ seq }) => seq === 0)
      .map(({ id, table: parent }) => {
        const hasParent = tables.some(({ name }) => folded(name) === folded(parent));
        const columns = hasParent ? pragma("table_xinfo", parent) : [];
        const indexed = (hasParent ? pragma("index_list", parent) : [])
          .filter(({ unique }) => unique)
          .flatMap(({ name }) => pragma("index_xinfo", name).filter(({ key }) => key));
        const parts = rows
          .filter((each) => each.id === id)
          .map(({ seq, from, to: named }) => {
            const to = named ?? columns.find(({ pk }) => pk === seq + 1)?.name ?? "rowid";
            const part = indexed.find(({ name }) => folded(name ?? "") === folded(to));
            return { from, to, collation: part?.coll ?? "binary" };
          });
        return { child, parent, hasParent, parts };
      });
  });
}

/** Once the rows are changed: marks those that have left a row without its parent. */
export function markOrphans(key: ForeignKey, tables: readonly StagedTable[]): void {
  const named = (name: string) => tables.filter((each) => folded(each.name) === folded(name));
  for (const child of named(key.child).filter(({ role }) => role !== "removed")) {
    markOrphansAmong(child, key);
    for (const parent of named(key.parent)) markAdopted(child, parent, key);
  }
  for (const parent of named(key.parent)) markNeededParents(parent, key);
}

/** Whether `t`, a row of the child, has a key that no parent has. The plus leaves the affinity to the parent. */
function isOrphan({ parent, hasParent, parts }: ForeignKey): string {
  const hasKey = joined(
    parts.map(({ from }) => `t.${quoted(from)} IS NOT NULL`),
    " AND ",
  );
  if (!hasParent) return hasKey;
  const matches = joined(
    parts.map(({ from, to }) => `p.${quoted(to)} = +t.${quoted(from)}`),
    " AND ",
  );
  return `${hasKey} AND NOT EXISTS (SELECT 1 FROM ${quoted(parent)} AS p WHERE ${matches})`;
}

/** A row whose update leaves its foreign key alone is no more an orphan than it was. */
function markOrphansAmong(child: StagedTable, key: ForeignKey): void {
  const same = key.parts
    .map(({ from }) => child.stagedColumn(from))
    .map((each) => (each ? `g.${each} IS s.${each}` : "0"));
  child.mark(
    "foreign-key",
    child.coming,
    `NOT EXISTS (SELECT 1 FROM ${child.going} AS g WHERE g.n = s.n AND ${joined(same, " AND ")})
     AND EXISTS (SELECT 1 FROM ${child.real} AS t WHERE ${child.hasKey} AND ${isOrphan(key)})`,
  );
}

/** Where a parent cannot go back since another row has its key, its children must not become that row's. */
function markAdopted(child: StagedTable, parent: StagedTable, { parts }: ForeignKey): void {
  if (parent.conflicts.size === 0 && !parent.blockedBy) return;
  const [from, to] = [
    parts.map((each) => child.stagedColumn(each.from)),
    parts.map((each) => parent.stagedColumn(each.to)),
  ];
  if ([...from, ...to].includes(undefined) || parent.role !== "kept") return;
  child.mark(
    "foreign-key",
    child.coming,
    `(${from.map((each) => `s.${each}`).join()}) IN (
       SELECT ${to.map((each, at) => `s.${each} COLLATE ${quoted(parts[at]?.collation ?? "")}`).join()} FROM ${parent.coming} AS s
       WHERE NOT (${parent.isActive}) AND s.n NOT IN (SELECT n FROM ${parent.going}))`,
  );
}

/** The child table is read only if some parent's key is really gone. */
function markNeededParents(parent: StagedTable, key: ForeignKey): void {
  const { child, parts, hasParent } = key;
  const orphans = `SELECT ${parts.map(({ from }) => `+t.${quoted(from)}`).join()} FROM ${quoted(child)} AS t WHERE ${isOrphan(key)}`;
  const staged = parts.map(({ to }) => parent.stagedColumn(to));
  // A key that is generated is not staged, so any orphan may be one of these rows'.
  if (staged.includes(undefined))
    return void parent.mark("foreign-key", parent.going, `EXISTS (${orphans})`);
  const matches = joined(
    parts.map(({ to }, at) => `p.${quoted(to)} = s.${staged[at]}`),
    " AND ",
  );
  const isGone = hasParent
    ? `NOT EXISTS (SELECT 1 FROM ${parent.real} AS p WHERE ${matches})`
    : "1";
  const ownKey = parts.map(({ collation }, at) => `s.${staged[at]} COLLATE ${quoted(collation)}`);
  parent.mark(
    "foreign-key",
    parent.going,
    `CASE WHEN ${isGone} THEN (${ownKey.join()}) IN (${orphans}) END`,
  );
}
