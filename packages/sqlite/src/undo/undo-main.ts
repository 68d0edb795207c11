// The child process that makes an undo's transaction.
import { messageOf, StillOpenError } from "@stillopen/core/internal";
import { type Connection, connect } from "../binding.js";
import { codeOf, withNumber } from "../error-codes.js";
import { failureOf } from "../failure.js";
import { answerOf } from "../query/answers.js";
import type { Call } from "../query/calls.js";
import { UndoTransaction } from "./transaction.js";

/** How long it waits for the app's own transaction to end. */
const BUSY_MS = 30_000;
const path = process.argv[2] as string;
const connections: Connection[] = [];
let transaction: UndoTransaction | undefined;

function open(database: string | undefined): Connection {
  // An old definition can have strings in double quotes.
  const connection = connect(database, {
    timeout: BUSY_MS,
    enableDoubleQuotedStringLiterals: true,
  });
  connections.push(connection);
  return connection;
}

function explain(error: unknown): StillOpenError {
  if (!/^SQLITE_(ERROR|CONSTRAINT)$/.test(codeOf(withNumber(error)))) return failureOf(error, path);
  return new StillOpenError(
    "UNSUPPORTED",
    `Our SQLite cannot make this change: ${messageOf(error)}`,
    {
      hint: "Nothing was changed. If it needs the app's own functions or collations, run the statements of diff --sql --reverse there.",
    },
  );
}

process.on("message", (call: Call) => {
  process.send?.(answerOf(() => (transaction ??= new UndoTransaction(path, open)), call, explain));
});
// The one that may write is closed last, so that SQLite can tidy up.
process.on("disconnect", () => {
  for (const connection of connections.toReversed()) connection.close();
});
