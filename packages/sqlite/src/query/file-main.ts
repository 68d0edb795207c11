// The child process that queries a database file.
import { type Connection, connect } from "../binding.js";
import { withNumber } from "../error-codes.js";
import { answerOf } from "./answers.js";
import type { Call } from "./calls.js";
import { Cursors, queryFailureOf } from "./cursors.js";

const BUSY_MS = 5000;
const path = process.argv[2] as string;
let connection: Connection | undefined;
let cursors: Cursors | undefined;

function open(): Cursors {
  const database = connect(path, {
    readOnly: true,
    timeout: BUSY_MS,
    enableDoubleQuotedStringLiterals: false,
  });
  connection = database;
  return new Cursors({
    columnsOf: (sql) =>
      database
        .prepare(sql)
        .columns()
        .map(({ name }) => name),
    *rowsOf(sql, bindings) {
      const statement = database.prepare(sql);
      statement.setReadBigInts(true);
      statement.setReturnArrays(true);
      yield* statement.iterate(...(Array.isArray(bindings) ? bindings : [bindings]));
      // This also keeps the statement from being collected while its iterator runs.
      statement.setReturnArrays(false);
    },
  });
}

process.on("message", (call: Call) => {
  process.send?.(
    answerOf(
      () => (cursors ??= open()),
      call,
      (error) => queryFailureOf(withNumber(error), path),
    ),
  );
});
process.on("disconnect", () => connection?.close());
