// What every writer does. A token decides a transaction, so a list of tokens is a whole record.
export const SLOTS = 101;

export const SCHEMA = `
  CREATE TABLE journal (n INTEGER PRIMARY KEY, token INTEGER NOT NULL UNIQUE);
  CREATE TABLE items (id INTEGER PRIMARY KEY, body TEXT NOT NULL) WITHOUT ROWID;`;

/** Up to ten pages of 4 KiB. */
const paddingOf = (token) => 1 + ((token * 7919) % 40_000);

export const bodyOf = (token) => `${"x".repeat(paddingOf(token))}${token}`;

/** One that reads first cannot wait for the write lock, whatever its busy timeout. */
const DEFERRED = "BEGIN; SELECT 1 FROM journal WHERE n < 0;";

export const sqlOf = (token, deferred = false) => `${deferred ? DEFERRED : "BEGIN IMMEDIATE;"}
  INSERT INTO journal (token) VALUES (${token});
  REPLACE INTO items VALUES (${token % SLOTS}, printf('%.*c', ${paddingOf(token)}, 'x') || ${token});
  DELETE FROM items WHERE id = ${(token * 7 + 1) % SLOTS};
  COMMIT;`;
