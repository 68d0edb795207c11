// The child process that queries a database file.
import { type Connection, connect } from "../binding.js";
import { withNumber } from "../error-codes.js";
import { answerOf } from "./answers.js";
import type { Call } from "./calls.js";
import { Cursors, queryFailureOf } from "./cursors.js";
import { fromWhole, withWholeColumns, withWholeParameters } from "./whole-values.js";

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
    *rowsOf(given, values) {
      const { sql, bindings } = withWholeParameters(given, values);
      const plain = database.prepare(sql);
      const nested = withWholeColumns(sql, plain.columns().length);
      const statement = nested ? database.prepare(nested) : plain;
      statement.setReadBigInts(true);
      statement.setReturnArrays(true);
      for (const row of statement.iterate(...(Array.isArray(bindings) ? bindings : [bindings])))
        yield nested ? row.map(fromWhole) : row;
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
