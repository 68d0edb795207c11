import type { SchemaChange } from "@stillopen/core";
import { brokenPage } from "./btree-page.js";
import { rowsOf } from "./cursor.js";
import { idOf, isInternal, isVirtual, type SchemaObject } from "./schema-object.js";
import type { Snapshot } from "./snapshot.js";
import { tokensOf } from "./sql-text.js";
import { decodeRecord, folded, plainValue } from "./values.js";
import { type VirtualTable, virtualTablesIn } from "./virtual-tables.js";

/** A table that has rows. For a full-text table, they are those of one of its shadow tables. */
export interface Table {
  readonly name: string;
  /** What creates it. */
  readonly object: SchemaObject;
  /** The b-tree that has its rows. */
  readonly stored: SchemaObject;
  /** The virtual table that it is, or is a shadow table of. */
  readonly owner: VirtualTable | undefined;
  /** SQLite's own tables and the parts of a full-text index are shown only where they are named. */
  readonly isHidden: boolean;
}

export class Schema {
  readonly objects: readonly SchemaObject[];
  /** Without SQLite's own, and without shadow tables, which come and go with their virtual table. */
  readonly declared: readonly SchemaObject[];
  /** By folded name. */
  readonly tables = new Map<string, Table>();
  readonly virtualTables: readonly VirtualTable[];

  constructor(objects: readonly SchemaObject[]) {
    this.objects = objects;
    this.virtualTables = virtualTablesIn(objects);
    const owners = new Map(
      this.virtualTables.flatMap((owner) => owner.shadows.map((name) => [name, owner] as const)),
    );
    this.declared = objects.filter(
      ({ type, name }) => !isInternal(name) && !(type === "table" && owners.has(folded(name))),
    );
    for (const stored of objects) {
      if (stored.type !== "table" || isVirtual(stored)) continue;
      const owner = owners.get(folded(stored.name));
      const object = owner?.content === stored ? owner.object : stored;
      const isHidden = isInternal(object.name) || (object === stored && owner?.isFullText === true);
      this.tables.set(folded(object.name), { name: object.name, object, stored, owner, isHidden });
    }
  }

  static async read(snapshot: Snapshot): Promise<Schema> {
    const objects: SchemaObject[] = [];
    const roots = new Set([1]);
    for await (const { record } of rowsOf(snapshot, Math.min(snapshot.lastPage, 1))) {
      const [type, name, table, root = 0, sql] = decodeRecord(record, snapshot.encoding).map(
        (value) => plainValue(value) ?? undefined,
      );
      const isSound =
        typeof type === "string" &&
        /^(table|index|view|trigger)$/.test(type) &&
        typeof name === "string" &&
        typeof table === "string" &&
        typeof root === "number" &&
        !roots.has(root) &&
        (typeof sql === "string" || (sql === undefined && type === "index"));
      if (!isSound || (type === "table" && (root === 0) !== /^create\s+virtual/i.test(sql ?? "")))
        throw brokenPage(1, "leads to a broken schema");
      if (root !== 0) roots.add(root);
      if (sql !== undefined) objects.push({ type, name, table, root, sql });
    }
    return new Schema(objects);
  }
}

/** The tables that have only changed their names: they keep their b-trees and their columns. */
export function renamesBetween(before: Schema, after: Schema): [Table, Table][] {
  const onlyIn = (one: Schema, other: Schema): Table[] =>
    [...one.tables].flatMap(([name, table]) => (other.tables.has(name) ? [] : [table]));
  // A rename also rewrites the table's name where its own definition refers to it.
  const shapeOf = ({ stored: { name, root, sql } }: Table): string =>
    JSON.stringify([
      root,
      tokensOf(sql)
        .filter((token) => folded(token.name) !== folded(name))
        .map(({ word }) => word),
    ]);
  const added = new Map(onlyIn(after, before).map((table) => [shapeOf(table), table]));
  return onlyIn(before, after).flatMap((old): [Table, Table][] => {
    const now = added.get(shapeOf(old));
    return now ? [[old, now]] : [];
  });
}

export function changesBetween(
  before: readonly SchemaObject[],
  after: readonly SchemaObject[],
): (SchemaChange & { readonly table: string })[] {
  const [old, now] = [before, after].map((all) => new Map(all.map((each) => [idOf(each), each])));
  const changes: (SchemaChange & { table: string })[] = [];
  for (const { type, name, table, sql } of before) {
    if (now?.get(idOf({ type, name }))?.type !== type)
      changes.push({ action: "drop", type, name, table, before: sql });
  }
  for (const { type, name, table, sql } of after) {
    const was = old?.get(idOf({ type, name }));
    if (was?.type !== type) changes.push({ action: "create", type, name, table, after: sql });
    else if (was.sql !== sql)
      changes.push({ action: "alter", type, name, table, before: was.sql, after: sql });
  }
  return changes;
}

export function userVersionChange(before: number, after: number): SchemaChange[] {
  if (before === after) return [];
  return [
    {
      action: "alter",
      type: "pragma",
      name: "user_version",
      before: `${before}`,
      after: `${after}`,
    },
  ];
}
