import type { SchemaObject } from "../rows/schema-object.js";
import { definitionOf, type Token, tokensOf } from "../rows/sql-text.js";
import { folded } from "../rows/values.js";

const EVENTS = ["insert", "update", "delete"];
const FIRST_WORDS = [...EVENTS, "replace", "select", "values", "with"];

/** A trigger's definition, taken apart. */
export class Trigger {
  readonly object: SchemaObject;
  readonly event: string | undefined;
  readonly #head: string;
  /** Each statement of its body, with the folded name of the table that it writes to. */
  readonly #steps: { text: string; target: string | undefined }[] = [];

  constructor(object: SchemaObject) {
    const sql = definitionOf(object);
    const tokens = tokensOf(sql);
    const begin = tokens.findIndex(
      ({ word }, at) => word === "begin" && FIRST_WORDS.includes(tokens[at + 1]?.word ?? ""),
    );
    this.object = object;
    this.event = tokens.find(({ word }) => EVENTS.includes(word))?.word;
    this.#head = sql.slice(0, tokens[begin]?.end);
    let step: Token[] = [];
    for (const token of tokens.slice(begin + 1)) {
      step.push(token);
      if (token.word !== ";") continue;
      this.#steps.push({ text: sql.slice(step[0]?.start, token.end), target: targetOf(step) });
      step = [];
    }
  }

  writesTo(table: string): boolean {
    return this.#steps.some(({ target }) => target === table);
  }

  /** The trigger with only its statements that write to these tables. Undefined if it has none. */
  reducedTo(tables: ReadonlySet<string>): string | undefined {
    const kept = this.#steps.filter(({ target }) => target !== undefined && tables.has(target));
    if (kept.length === 0) return undefined;
    return `${this.#head} ${kept.map(({ text }) => text).join(" ")} END`;
  }
}

function targetOf(step: readonly Token[]): string | undefined {
  const [verb, next] = step.map(({ word }) => word);
  if (verb === undefined || ![...EVENTS, "replace"].includes(verb)) return undefined;
  // After the verb: perhaps OR and a way to settle conflicts, and then INTO or FROM unless it is UPDATE.
  const name = step[1 + (next === "or" ? 2 : 0) + (verb === "update" ? 0 : 1)]?.name;
  return name === undefined ? undefined : folded(name);
}
