import { folded } from "./values.js";

/** An entry of sqlite_schema. The indexes that a table's constraints make have none here. */
export interface SchemaObject {
  readonly type: string;
  readonly name: string;
  /** The table that an index or a trigger is on. */
  readonly table: string;
  readonly root: number;
  readonly sql: string;
}

/** Triggers have names of their own. Tables, indexes and views share theirs. */
export function idOf({ type, name }: Pick<SchemaObject, "type" | "name">): string {
  return `${type === "trigger" ? type : "object"} ${folded(name)}`;
}

export function isInternal(name: string): boolean {
  return folded(name).startsWith("sqlite_");
}

export function isVirtual({ type, root }: SchemaObject): boolean {
  return type === "table" && root === 0;
}
