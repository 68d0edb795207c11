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
let connection: Connection | undefined;
let transaction: UndoTransaction | undefined;

function open(): UndoTransaction {
  // An old definition can have strings in double quotes.
  connection = connect(path, { timeout: BUSY_MS, enableDoubleQuotedStringLiterals: true });
  return new UndoTransaction(connection);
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
  process.send?.(answerOf(() => (transaction ??= open()), call, explain));
});
process.on("disconnect", () => connection?.close());
