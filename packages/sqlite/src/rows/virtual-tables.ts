import { isVirtual, type SchemaObject } from "./schema-object.js";
import { type Token, tokensOf } from "./sql-text.js";
import { folded } from "./values.js";

/** A virtual table keeps its data in ordinary ones, its shadow tables, whose rows mean nothing apart. */
export interface VirtualTable {
  readonly object: SchemaObject;
  /** Folded names. */
  readonly shadows: readonly string[];
  readonly isFullText: boolean;
  /** For a full-text table that has its own text: the shadow table with its rows. */
  readonly content: SchemaObject | undefined;
  /** For FTS5: the names of its columns, which its shadow tables only number. */
  readonly columns: readonly string[] | undefined;
  /** For a full-text index of another table or view: the folded name of that. */
  readonly indexed: string | undefined;
}

const FTS3 = ["content", "segments", "segdir", "docsize", "stat"];
const RTREE = ["node", "rowid", "parent"];
/** By module, what follows the table's name and "_". Any other module is taken to own all such names. */
const SHADOWS = new Map<string, string[]>(
  Object.entries({
    fts5: ["content", "data", "idx", "docsize", "config"],
    fts3: FTS3,
    fts4: FTS3,
    rtree: RTREE,
    rtree_i32: RTREE,
    geopoly: RTREE,
    fts5vocab: [],
    fts4aux: [],
    fts3tokenize: [],
    dbstat: [],
  }),
);

export function virtualTablesIn(objects: readonly SchemaObject[]): VirtualTable[] {
  return objects.filter(isVirtual).map((object) => {
    const tokens = tokensOf(object.sql);
    const using = tokens.findIndex(({ word }) => word === "using");
    const module = folded(tokens[using + 1]?.name ?? "");
    const all = argumentsIn(tokens.slice(using + 3, -1));
    const isOption = (argument: Token[]): boolean => argument[1]?.word === "=";
    const options = new Map(
      all.filter(isOption).map(([name, , value]) => [name?.word, folded(value?.name ?? "")]),
    );
    const isFullText = /^fts[345]$/.test(module);
    const indexed = isFullText && module !== "fts3" ? options.get("content") : undefined;
    const prefix = `${folded(object.name)}_`;
    const shadows = objects.filter((each) => {
      const name = folded(each.name);
      if (each.type !== "table" || isVirtual(each) || !name.startsWith(prefix)) return false;
      const suffix = name.slice(prefix.length);
      return name !== indexed && (SHADOWS.get(module)?.includes(suffix) ?? true);
    });
    // With these options a row has more to it than its columns.
    const hasPlainRows =
      isFullText &&
      indexed === undefined &&
      !options.has("languageid") &&
      !options.has("compress") &&
      options.get("locale") !== "1";
    return {
      object,
      shadows: shadows.map(({ name }) => folded(name)),
      isFullText,
      content: shadows.find(({ name }) => hasPlainRows && folded(name) === `${prefix}content`),
      columns:
        module === "fts5"
          ? all.filter((each) => !isOption(each)).map(([first]) => first?.name ?? "")
          : undefined,
      indexed: indexed || undefined,
    };
  });
}

function argumentsIn(tokens: readonly Token[]): Token[][] {
  const all: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += Number(token.word === "(") - Number(token.word === ")");
    if (token.word === "," && depth === 0) all.push([]);
    else all.at(-1)?.push(token);
  }
  return all.filter(({ length }) => length > 0);
}
