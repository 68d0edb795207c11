import type { Connection } from "../binding.js";
import type { SchemaObject } from "../rows/schema-object.js";
import type { Plan } from "./plan.js";
import type { StagedTable } from "./staged-table.js";
import type { Work } from "./work.js";

/** One try at an undo, with all that is not yet known to be in conflict. */
export interface Attempt {
  readonly work: Work;
  readonly plan: Plan;
  readonly tables: readonly StagedTable[];
  /** The schema that it leaves. */
  readonly objects: readonly SchemaObject[];
}

/** Where an undo's statements run: in a rehearsal, or in the database itself. */
export interface Venue {
  readonly connection: Connection;
  /** The connection's name for the live database. */
  readonly live: string;
  /** Does what comes before the rows are changed. */
  begin(attempt: Attempt): void;
  lastStatementsOf(attempt: Attempt): readonly string[];
}

export function inDatabase(connection: Connection): Venue {
  return {
    connection,
    live: "main",
    begin({ plan }) {
      // One at a time, so that whatever a stored definition holds, only one statement runs.
      for (const sql of plan.first) connection.prepare(sql).run();
    },
    lastStatementsOf: ({ plan }) => plan.last,
  };
}
