// Seeded schemas and commits, with every feature of SQLite's that changes how rows lie in pages.
import { closeSync, openSync, writeSync } from "node:fs";
import { connect, quoted, select } from "./oracle.js";

export function randomOf(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (count) => Math.floor(next() * count);
  return { below, chance: (share) => next() < share, pick: (items) => items[below(items.length)] };
}

/** Consecutive seeds go through all of these settings. */
export function createDatabase(file, seed) {
  const pageSize = [512, 1024, 512, 4096, 512, 1024, 65536][seed % 7];
  let db = connect(file);
  db.exec(`PRAGMA page_size = ${pageSize}; PRAGMA encoding = '${["UTF-8", "UTF-16le", "UTF-8", "UTF-16be"][seed % 4]}';
    PRAGMA auto_vacuum = ${seed % 3}; PRAGMA user_version = 1`);
  if (seed % 5 < 2) {
    // No pragma reserves bytes, but a file with no tables needs only its header and its first page's to say so.
    db.close();
    const [fd, start] = [openSync(file, "r+"), Buffer.alloc(2)];
    start.writeUInt16BE(pageSize - 24);
    writeSync(fd, Buffer.of(24), 0, 1, 20);
    writeSync(fd, start, 0, 2, 105);
    closeSync(fd);
    db = connect(file);
  }
  db.exec(
    `PRAGMA journal_mode = WAL; PRAGMA secure_delete = ${seed % 2}; PRAGMA foreign_keys = ON`,
  );
  return db;
}

const TYPES = ["", "INTEGER", "TEXT", "REAL", "BLOB", "NUMERIC", "VARCHAR(9) COLLATE NOCASE"];
const DEFAULTS = [
  "",
  "DEFAULT 7",
  "DEFAULT -1.50",
  "DEFAULT 'it''s'",
  "DEFAULT x'00ff'",
  "DEFAULT (2)",
  "DEFAULT word",
  "DEFAULT TRUE",
];
const KEYS = [
  ["k INTEGER PRIMARY KEY", ""],
  ["k INTEGER PRIMARY KEY AUTOINCREMENT", ""],
  ["k", ""],
  ["k TEXT PRIMARY KEY", ""],
  ["k INTEGER PRIMARY KEY DESC", ""],
  ["k, j TEXT", ", PRIMARY KEY (j, k)"],
  ["k PRIMARY KEY", "", "WITHOUT ROWID"],
  ["k INTEGER, j TEXT", ", PRIMARY KEY (j COLLATE NOCASE DESC, k)", "WITHOUT ROWID"],
];
const ODD_VALUES = [
  "NULL",
  "0",
  "1",
  "1.0",
  "-0.5",
  "1e300",
  "9e999",
  "9007199254740993",
  "-9223372036854775808",
  "''",
  "x''",
  "'12'",
  "'é€😀'",
  "'a''; DROP TABLE t; --'",
  "char(27, 91, 10, 13)",
  "140737488355328",
  "4611686018427387904.0",
];
const WORDS = ["ash", "birch", "cedar", "elm", "fir", "oak"];

const LINKED = `
  CREATE TABLE authors (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE ON CONFLICT IGNORE, posts INTEGER DEFAULT 0);
  CREATE TABLE posts (id INTEGER PRIMARY KEY AUTOINCREMENT, author REFERENCES authors ON DELETE CASCADE, body TEXT);
  CREATE TABLE audit (id INTEGER PRIMARY KEY AUTOINCREMENT, what);
  CREATE VIRTUAL TABLE posts_index USING fts5(body, content = 'posts', content_rowid = 'id');
  CREATE TRIGGER posted AFTER INSERT ON posts BEGIN
    INSERT INTO posts_index (rowid, body) VALUES (new.id, new.body); UPDATE authors SET posts = posts + 1 WHERE id = new.author; END;
  CREATE TRIGGER removed AFTER DELETE ON posts BEGIN
    INSERT INTO audit (what) VALUES ('end;' || old.id); INSERT INTO posts_index (posts_index, rowid, body) VALUES ('delete', old.id, old.body); END;
  CREATE TRIGGER edited AFTER UPDATE ON posts BEGIN
    INSERT INTO posts_index (posts_index, rowid, body) VALUES ('delete', old.id, old.body);
    INSERT INTO posts_index (rowid, body) VALUES (new.id, new.body); END;`;

export class RandomApp {
  #names = 0;

  constructor(db, seed) {
    this.db = db;
    this.random = randomOf(seed);
    db.exec(
      `${LINKED} CREATE VIRTUAL TABLE notes USING ${seed % 3 === 0 ? "fts4" : "fts5"}(title, "the text")`,
    );
    for (let at = 0; at < 4; at++) db.exec(this.#createTable(KEYS[(4 * seed + at) % KEYS.length]));
    for (const table of this.#tables()) this.#attempt(this.#insert(table, 120));
    for (let count = 0; count < 8; count++) this.#attempt(this.#linked());
  }

  /** One transaction, which may change nothing. Returns the tables that it renamed or altered. */
  commit(mayChangeSchema = true) {
    const { pick, below, chance } = this.random;
    if (mayChangeSchema && chance(0.25)) return this.#changeSchema(pick(this.#tables()));
    this.db.exec("BEGIN");
    for (let count = 1 + below(3); count > 0; count--)
      this.#attempt(chance(0.3) ? this.#linked() : this.#change(pick(this.#tables())));
    this.db.exec("COMMIT");
    return {};
  }

  #attempt(sql) {
    try {
      this.db.exec(sql);
      return true;
    } catch (error) {
      if (
        !/constraint failed|datatype mismatch|cannot drop|after drop column|disk is full/.test(
          error.message,
        )
      )
        throw error;
      return false;
    }
  }

  #tables() {
    return select(
      this.db,
      "SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 't[0-9]*'",
    ).map(({ name }) => name);
  }

  #columns(table) {
    return select(this.db, "SELECT name FROM pragma_table_info(?)", table).map(({ name }) => name);
  }

  #name(letter) {
    return `${letter}${++this.#names}${this.random.pick(["", "", ' "odd"; --', "'é"])}`;
  }

  #createTable([key, constraint, options = ""] = this.random.pick(KEYS)) {
    const { pick, chance } = this.random;
    const columns = [key, ...["a", "b"].map((name) => `${name} ${pick(TYPES)}`)];
    if (chance(0.5)) columns.reverse();
    if (chance(0.4)) columns.splice(1, 0, "virtual_sign AS (typeof(a) || unicode(a))");
    if (chance(0.4)) columns.splice(1, 0, "stored_type AS (typeof(b)) STORED");
    const name = quoted(this.#name("t"));
    const index = chance(0.5) ? `; CREATE INDEX ${quoted(this.#name("i"))} ON ${name} (a)` : "";
    return `BEGIN; CREATE TABLE ${name} (${columns.join(", ")}${constraint}) ${options}${index}; COMMIT`;
  }

  #value() {
    const { pick, below, chance } = this.random;
    if (chance(0.3)) return pick(ODD_VALUES);
    if (chance(0.4)) return String(below(2 ** below(40)) - 5);
    return `'${pick(WORDS).repeat(chance(0.15) ? 100 + below(300) : below(9))}${below(10)}'`;
  }

  #key(column) {
    const { pick, below, chance } = this.random;
    if (column === "j") return `'${pick(["eu", "EU", "us", "x".repeat(300)])}'`;
    return chance(0.03) ? pick(["NULL", "-7", "72057594037927936"]) : String(below(400));
  }

  #insert(table, count, verb = "INSERT OR IGNORE") {
    const columns = this.#columns(table);
    const row = () =>
      `(${columns.map((name) => (/^[kj]$/.test(name) ? this.#key(name) : this.#value()))})`;
    return `${verb} INTO ${quoted(table)} (${columns.map(quoted)}) VALUES ${Array.from({ length: count }, row)}`;
  }

  #change(table) {
    const { pick, below } = this.random;
    const [name, column] = [
      quoted(table),
      quoted(pick(this.#columns(table).filter((each) => !/^[kj]$/.test(each))) ?? "k"),
    ];
    const start = below(400);
    const some = pick([
      `k + 0 = ${start}`,
      `k % 17 = ${below(17)}`,
      `k + 0 BETWEEN ${start} AND ${start + below(150)}`,
    ]);
    // Text of the same length is written in place, which can be to an overflow page alone.
    const inPlace = `UPDATE ${name} SET ${column} = substr(${column}, 1, length(${column}) - 1) || '${below(10)}' WHERE length(${column}) > 300 AND typeof(${column}) = 'text' AND k % 3 = ${below(3)}`;
    return pick([
      () => this.#insert(table, 1 + below(3)),
      () => this.#insert(table, 80),
      () => this.#insert(table, 10, "REPLACE"),
      () => `UPDATE ${name} SET ${column} = ${this.#value()} WHERE ${some}`,
      () => `UPDATE OR IGNORE ${name} SET k = k + 1 WHERE ${some}`,
      () => inPlace,
      () => inPlace,
      () => `DELETE FROM ${name} WHERE ${some}`,
      () => (below(4) === 0 ? `DELETE FROM ${name}` : `UPDATE ${name} SET ${column} = ${column}`),
    ])();
  }

  #linked() {
    const { pick, below } = this.random;
    const text = `'${pick(WORDS)} ${pick(WORDS)}'`;
    const post = `INSERT INTO authors (name) VALUES (${text}); INSERT INTO posts (author, body) SELECT id, ${text} FROM authors WHERE id % 2 = ${below(2)}`;
    return pick([
      post,
      post,
      `UPDATE posts SET body = ${text} WHERE id % 3 = ${below(3)}`,
      `DELETE FROM authors WHERE id % 3 = ${below(3)}`,
      `INSERT INTO notes VALUES (${text}, ${text}), ('oak', NULL)`,
      `UPDATE notes SET title = ${text} WHERE rowid % 2 = ${below(2)}`,
      `DELETE FROM notes WHERE rowid % 3 = ${below(3)}`,
    ]);
  }

  #changeSchema(table) {
    const { pick, below } = this.random;
    const name = quoted(table);
    const column = pick(this.#columns(table).filter((each) => !/^[kja]$/.test(each)));
    const addColumn = () => {
      this.db.exec(
        `ALTER TABLE ${name} ADD COLUMN ${quoted(this.#name("c"))} ${pick(TYPES)} ${pick(DEFAULTS)}`,
      );
      return { altered: table };
    };
    const plain = (sql) => () => void this.db.exec(sql());
    return (
      pick([
        addColumn,
        addColumn,
        () => {
          if (column)
            this.db.exec(
              `ALTER TABLE ${name} RENAME COLUMN ${quoted(column)} TO ${quoted(this.#name("c"))}`,
            );
          return { altered: table };
        },
        () =>
          column && this.#attempt(`ALTER TABLE ${name} DROP COLUMN ${quoted(column)}`)
            ? { altered: table, dropped: column }
            : {},
        () => {
          const to = this.#name("t");
          this.db.exec(`ALTER TABLE ${name} RENAME TO ${quoted(to)}`);
          return { renamed: [table, to] };
        },
        plain(() => this.#createTable()),
        plain(() => (this.#tables().length > 2 ? `DROP TABLE ${name}` : this.#createTable())),
        plain(() => `CREATE INDEX ${quoted(this.#name("i"))} ON ${name} (k, a)`),
        plain(() =>
          pick([
            "VACUUM",
            "VACUUM",
            "PRAGMA incremental_vacuum",
            "ANALYZE",
            `PRAGMA user_version = ${below(9)}`,
          ]),
        ),
      ])() ?? {}
    );
  }
}
