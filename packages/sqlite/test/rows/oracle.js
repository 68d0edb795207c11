// SQL's own answer: what a database holds, and how two such answers differ. It uses nothing of the product.
import { pathToFileURL } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";

export const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

export function connect(file) {
  const db = new DatabaseSync(`${pathToFileURL(file)}?mode=rwc`, {
    timeout: 60_000,
    defensive: false,
  });
  db.exec("PRAGMA synchronous = OFF");
  return db;
}

export function select(db, sql, ...parameters) {
  const statement = db.prepare(sql);
  statement.setReadBigInts(true);
  return statement
    .all(...parameters)
    .map((row) =>
      Object.fromEntries(Object.entries(row).map(([name, value]) => [name, plain(value)])),
    );
}

function plain(value) {
  if (typeof value === "bigint" && Number.isSafeInteger(Number(value))) return Number(value);
  return value instanceof Uint8Array ? Buffer.from(value) : value;
}

/** Each table's rows by key. `exact` has the types and bytes of a row's stored values, which tell 1 from 1.0. */
export function contentsOf(db) {
  const tables = new Map();
  const listed = select(
    db,
    "SELECT name, wr FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%' AND name NOT LIKE '%index'",
  );
  for (const { name, wr } of listed) {
    const columns = select(
      db,
      "SELECT name, pk, hidden FROM pragma_table_xinfo(?) WHERE hidden <> 1",
      name,
    );
    const keyNames = columns
      .filter(({ pk }) => pk)
      .sort((a, b) => a.pk - b.pk)
      .map((each) => each.name);
    const exactly = (names) =>
      names
        .map(quoted)
        .map(
          (each) =>
            `typeof(${each}) || ':' || iif(typeof(${each}) = 'real', format('%!.20e', ${each}), hex(${each}))`,
        )
        .join(" || ',' || ") || "''";
    const stored = columns.filter(({ hidden }) => hidden !== 2).map((each) => each.name);
    const rows = new Map();
    const sql = `SELECT ${wr ? "NULL" : "rowid"} AS "#rowid", ${exactly(keyNames)} AS "#key", ${exactly(stored)} AS "#exact", * FROM ${quoted(name)}`;
    for (const { "#rowid": rowid, "#key": exactKey, "#exact": exact, ...row } of select(db, sql)) {
      const key = keyNames.length > 0 ? keyNames.map((each) => row[each]) : [rowid];
      rows.set(keyNames.length === 0 || key.includes(null) ? `${exactKey} ${rowid}` : exactKey, {
        key,
        row,
        exact,
      });
    }
    tables.set(name, rows);
  }
  const schema = select(
    db,
    "SELECT type, name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow') ORDER BY name",
  );
  return { tables, schema };
}

/** For comparing two databases. */
export function exactly({ tables, schema }) {
  const rowsOf = (rows) => [...rows].map(([key, { exact }]) => `${key} ${exact}`).sort();
  return {
    schema,
    tables: Object.fromEntries([...tables].map(([name, rows]) => [name, rowsOf(rows)])),
  };
}

/** `isSame` can pass over a change of a table's columns. */
export function changesBetween(before, after, isSame = (old, now) => old.exact === now.exact) {
  const changes = [];
  for (const table of new Set([...before.tables.keys(), ...after.tables.keys()])) {
    const [was, is] = [before, after].map(({ tables }) => tables.get(table) ?? new Map());
    for (const identity of new Set([...was.keys(), ...is.keys()])) {
      const [old, now] = [was.get(identity), is.get(identity)];
      if (old && now && isSame(old, now, table)) continue;
      changes.push({ table, identity, key: (now ?? old).key, before: old?.row, after: now?.row });
    }
  }
  return changes;
}

export function countsOf(changes) {
  const tables = {};
  for (const { table, before, after } of changes) {
    tables[table] ??= { inserted: 0, updated: 0, deleted: 0 };
    tables[table][before ? (after ? "updated" : "deleted") : "inserted"]++;
  }
  return tables;
}

/** Changes as sorted lines, which compare quickly and in any order. */
export function linesOf(changes) {
  const shown = (value) =>
    Buffer.isBuffer(value) ? `x${value.toString("hex")}` : `${(typeof value)[0]}${value}`;
  const rowOf = (row) =>
    row && Object.entries(row).map(([name, value]) => `${name}=${shown(value)}`);
  return changes
    .map(({ table, key, before, after }) =>
      JSON.stringify([table, key.map(shown), rowOf(before), rowOf(after)]),
    )
    .sort();
}
