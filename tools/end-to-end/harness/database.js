// The SQLite that tests use as an app's. On Node 20 the binding keeps a connection open past `close`
// while a prepared statement lives, and has no way to end one. So queries here go through `exec`, and
// hand their parameters and rows over by SQL functions.
import { pathToFileURL } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";

const bufferOf = (value) => (value instanceof Uint8Array ? Buffer.from(value) : value);

export class Database {
  #connection;
  #parameters = [];
  #rows = [];

  constructor(path, { timeout = 5000, fileMustExist = false } = {}) {
    const location = `${pathToFileURL(path)}?mode=${fileMustExist ? "rw" : "rwc"}`;
    this.#connection = new DatabaseSync(location, { timeout, defensive: false });
    this.function("parameter", {}, (index) => {
      const value = this.#parameters[index];
      return Number.isInteger(value) ? BigInt(value) : value;
    });
    this.function("emit", { varargs: true }, (...row) => this.#rows.push(row.map(bufferOf)));
  }

  get inTransaction() {
    return this.#connection.isTransaction;
  }

  exec(sql) {
    this.#connection.exec(sql);
    return this;
  }

  function(name, options, implementation) {
    this.#connection.function(name, options, implementation);
    return this;
  }

  /** Sets a pragma or runs one. With `simple`, reads one. */
  pragma(text, { simple = false } = {}) {
    if (simple) return this.prepare(`SELECT * FROM pragma_${text}`).pluck().get();
    return this.exec(`PRAGMA ${text}`);
  }

  /** How a checkpoint ended. That needs a statement, so the connection may outlive `close`. */
  checkpoint(mode) {
    return this.#connection.prepare(`PRAGMA wal_checkpoint(${mode})`).get();
  }

  /** Parameters are written as `?`. */
  prepare(text) {
    const sqlFor = (parameters) => {
      let index = -1;
      // The binding turns an empty blob that a function returns into NULL.
      const isEmptyBlob = (value) => value instanceof Uint8Array && value.length === 0;
      return text.replaceAll("?", () =>
        isEmptyBlob(parameters[++index]) ? "x''" : `parameter(${index})`,
      );
    };
    const shaped = (shape) => {
      const all = (...parameters) => this.#select(sqlFor(parameters), parameters, shape);
      return { all, get: (...parameters) => all(...parameters)[0] };
    };
    return {
      ...shaped((row, names) => Object.fromEntries(names.map((name, at) => [name, row[at]]))),
      pluck: () => shaped((row) => row[0]),
      raw: () => shaped((row) => row),
      run: (...parameters) => void this.#run(sqlFor(parameters), parameters),
    };
  }

  transaction(work) {
    return (...parameters) => {
      this.exec("BEGIN");
      try {
        const result = work(...parameters);
        this.exec("COMMIT");
        return result;
      } finally {
        if (this.inTransaction) this.exec("ROLLBACK");
      }
    };
  }

  close() {
    if (this.#connection.isOpen) this.#connection.close();
  }

  #run(sql, parameters = []) {
    this.#parameters = parameters;
    this.#rows = [];
    this.exec(sql);
    return this.#rows;
  }

  #select(sql, parameters, shape) {
    this.exec(`DROP VIEW IF EXISTS temp.query; CREATE TEMP VIEW query AS ${sql}`);
    const names = this.#run("SELECT emit(name) FROM pragma_table_info('query')").flat();
    const columns = names.map((name) => `"${name}"`).join();
    // The limit keeps the query's order.
    const rows = this.#run(
      `SELECT emit(${columns}) FROM (SELECT * FROM query LIMIT -1)`,
      parameters,
    );
    return rows.map((row) => shape(row, names));
  }
}
