import type { Schema } from "../rows/schema.js";
import { idOf, type SchemaObject } from "../rows/schema-object.js";
import { definitionOf, literalOf, quoted } from "../rows/sql-text.js";
import { folded } from "../rows/values.js";
import { type VirtualTable, virtualTablesIn } from "../rows/virtual-tables.js";
import { Trigger } from "./triggers.js";
import type { Work } from "./work.js";

/**
 * The statements around those that change rows. The rows include whatever triggers and cascades did, so the
 * triggers are dropped meanwhile, and foreign keys have to be off. A full-text index has no rows to go by.
 */
export interface Plan {
  readonly first: readonly string[];
  readonly last: readonly string[];
  /** The virtual tables whose rows are to be left alone, since triggers or a rebuild bring them up to date. */
  readonly derived: ReadonlySet<string>;
  /** The virtual tables that change in ways that only their shadow tables show. */
  readonly opaque: readonly VirtualTable[];
}

const CREATION_ORDER = ["table", "view", "index", "trigger"];

/** `current` is the schema that the statements will meet. With `isPartial`, some rows are left as they are. */
export function planOf(current: Schema, work: Work, isPartial: boolean = work.isPartial): Plan {
  const { removed, added, addedShadows, changed } = work;
  const going = new Set(removed.map(idOf));
  const staying = current.objects.filter((each) => !going.has(idOf(each)));
  const triggers = staying
    .filter(({ type, table }) => type === "trigger" && changed.has(folded(table)))
    .map((object) => new Trigger(object));
  const result = new Map([...staying, ...added, ...addedShadows].map((each) => [idOf(each), each]));
  const created = new Set(added.map(idOf));

  const [byTriggers, rebuilt] = [new Set<string>(), new Set<string>()];
  const opaque: VirtualTable[] = [];
  for (const table of virtualTablesIn([...result.values()])) {
    const name = folded(table.object.name);
    const isNew = created.has(idOf(table.object));
    const writers = isNew ? [] : triggers.filter((trigger) => trigger.writesTo(name));
    const isServed = coverEveryChange(writers, changed);
    const hasChanged = isNew || work.virtualTables.get(name) === true;
    if (table.indexed !== undefined) {
      const content = result.get(idOf({ type: "table", name: table.indexed }));
      if (!content) continue;
      const mayDiffer =
        changed.has(table.indexed) || (content.type === "view" && changed.size + added.length > 0);
      if (isServed && !created.has(idOf(content))) byTriggers.add(name);
      else if (hasChanged || mayDiffer || created.has(idOf(content))) rebuilt.add(name);
    } else if (table.content) {
      // Its own rows are exact, but only if all the rows that they were made from change with them.
      if (isServed && (isPartial || !work.virtualTables.has(name))) byTriggers.add(name);
    } else if (isServed) byTriggers.add(name);
    else if (hasChanged && table.shadows.length > 0) opaque.push(table);
  }

  const reduced = triggers.flatMap((trigger) => {
    const sql = trigger.reducedTo(byTriggers);
    return sql ? [{ ...trigger.object, sql }] : [];
  });
  const suspended = triggers.map(({ object }) => object);
  const [tables, others] = [
    added.filter(({ type }) => type === "table"),
    added.filter(({ type }) => type !== "table"),
  ];
  const first = [
    ...inOrder([...suspended, ...removed])
      .reverse()
      .map(dropOf),
    ...[...tables, ...reduced].map(definitionOf),
  ];
  const last = [
    ...reduced.map(dropOf),
    ...inOrder([...suspended, ...others]).map(definitionOf),
    ...[...rebuilt].map(
      (name) => `INSERT INTO ${quoted(name)} (${quoted(name)}) VALUES ('rebuild')`,
    ),
    ...[...work.sequences].flatMap(([name, value]) => sequenceStatementsOf(literalOf(name), value)),
    ...(work.userVersion ? [`PRAGMA user_version = ${work.userVersion.to}`] : []),
  ];
  return { first, last, derived: new Set([...byTriggers, ...rebuilt]), opaque };
}

/** Whether there are triggers, and each of their tables has one for every kind of change that it needs. */
function coverEveryChange(triggers: readonly Trigger[], changed: Work["changed"]): boolean {
  const hasAll = ({ object: { table } }: Trigger): boolean =>
    ["insert", "delete", ...(changed.get(folded(table)) ? ["update"] : [])].every((event) =>
      triggers.some((each) => each.event === event && folded(each.object.table) === folded(table)),
    );
  return triggers.length > 0 && triggers.every(hasAll);
}

function inOrder(objects: readonly SchemaObject[]): SchemaObject[] {
  return objects.toSorted(
    (a, b) => CREATION_ORDER.indexOf(a.type) - CREATION_ORDER.indexOf(b.type),
  );
}

function dropOf({ type, name }: SchemaObject): string {
  return `DROP ${type.toUpperCase()} ${quoted(name)}`;
}

/** A counter is never lowered, since the app may have handed its numbers out. */
function sequenceStatementsOf(name: string, value: bigint): string[] {
  return [
    `INSERT INTO sqlite_sequence SELECT ${name}, 0 WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = ${name})`,
    `UPDATE sqlite_sequence SET seq = max(seq, ${value}) WHERE name = ${name}`,
  ];
}
