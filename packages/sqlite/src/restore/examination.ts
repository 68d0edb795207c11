// integrity_check evaluates a schema's expressions, collations and full-text indexes again, with our
// SQLite's functions and not the app's. So what it finds is sorted by whether those can be the cause.
import type { Connection } from "../binding.js";
import { codeOf } from "../error-codes.js";
import type { Findings } from "./checker.js";

/** How a finding about pages and b-trees starts. Those come before any about rows. */
const OF_PAGES = "*** in database main ***";
const INDEX_FINDING = /^(?:row \d+ missing from|non-unique entry in|rowid not at .*) index (.+)$/s;
const MISCOUNT = "wrong # of entries in index ";

/** It changes nothing in the file. Damage that stops SQLite itself is thrown. */
export function examine(database: Connection): Findings {
  // Reading a page in place is several times quicker than copying it.
  database.exec(`PRAGMA mmap_size = ${2 ** 40}`);
  let doubt: string | undefined;
  // A schema can need the app's own collations or functions. The quick check needs fewer.
  for (const check of ["integrity_check", "quick_check"]) {
    try {
      // The system has the file cached already. Even this reads the schema, so it can fail.
      database.exec("PRAGMA cache_size = -2000");
      const findings = findingsOf(database, check);
      const broken = findings.find((finding) => isOfStructure(database, finding));
      return { broken, doubt: doubt ?? findings.find((finding) => finding !== "ok") };
    } catch (error) {
      if (!mayBeOurs(error)) throw error;
      // That we lack a function, collation or module is no news about the file.
      if (!codeOf(error).startsWith("SQLITE_ERROR")) doubt = error.message;
      database.exec("PRAGMA ignore_check_constraints = ON");
    }
  }
  return { broken: brokenTrees(database), doubt };
}

function findingsOf(database: Connection, check: string): string[] {
  const statement = database.prepare(`PRAGMA ${check}`);
  try {
    return statement.all().map((row) => String(row[check]));
  } catch (error) {
    // On Node 20, a failure of `all` lacks SQLite's code. The same failure of `exec` has it.
    if (!codeOf(error).startsWith("SQLITE_")) database.exec(`PRAGMA ${check}`);
    throw error;
  }
}

function valueFrom(database: Connection, sql: string, ...parameters: string[]): unknown {
  return Object.values(database.prepare(sql).get(...parameters) ?? {})[0];
}

/** Whether a failure may say no more than that our SQLite is not the app's. */
function mayBeOurs(error: unknown): error is Error {
  if (!(error instanceof Error)) return false;
  const isOfExpression = /^SQLITE_(ERROR|TOOBIG|CORRUPT_VTAB)/.test(codeOf(error));
  return isOfExpression || error.message.startsWith("malformed database schema");
}

function isOfStructure(database: Connection, finding: string): boolean {
  if (finding.startsWith(OF_PAGES)) return true;
  const isMiscount = finding.startsWith(MISCOUNT);
  const name = isMiscount ? finding.slice(MISCOUNT.length) : INDEX_FINDING.exec(finding)?.[1];
  if (name === undefined) return false;
  const isPartial = valueFrom(
    database,
    `SELECT partial FROM sqlite_schema AS s, pragma_index_list(s.tbl_name) AS i
     WHERE s.name = ? AND i.name = s.name`,
    name,
  );
  if (isPartial !== 0) return false;
  if (isMiscount) return true;
  // Every SQLite makes the same entries for stored columns that are compared as bytes.
  const computed = database.prepare(
    `SELECT 1 FROM sqlite_schema AS s, pragma_index_xinfo(s.name) AS part
     LEFT JOIN pragma_table_xinfo(s.tbl_name) AS c ON c.cid = part.cid
     WHERE s.name = ? AND (part.cid = -2 OR upper(part.coll) != 'BINARY' OR c.hidden != 0)`,
  );
  return computed.get(name) === undefined;
}

/**
 * Has SQLite check every page and b-tree, under a schema that names the same trees and asks for
 * nothing else. That schema is written in a transaction which never leaves memory.
 */
function brokenTrees(database: Connection): string | undefined {
  database.exec("PRAGMA writable_schema = ON");
  if (valueFrom(database, "PRAGMA journal_mode") !== "wal")
    database.exec("PRAGMA journal_mode = MEMORY");
  database.exec("PRAGMA cache_spill = OFF; BEGIN");
  try {
    database.exec(`DELETE FROM sqlite_schema WHERE NOT coalesce(rootpage, 0) > 0;
      UPDATE sqlite_schema SET type = 'table', name = 't' || rowid, tbl_name = 't' || rowid,
        sql = 'CREATE TABLE t' || rowid || ' (a)';
      PRAGMA writable_schema = RESET`);
    return firstOfPages(database);
  } finally {
    if (database.isTransaction) database.exec("ROLLBACK");
  }
}

function firstOfPages(database: Connection): string | undefined {
  try {
    const finding = String(valueFrom(database, "PRAGMA quick_check(1)"));
    return finding.startsWith(OF_PAGES) ? finding : undefined;
  } catch (error) {
    // The pages have passed, and the check has gone on to read an index as if it were a table.
    if (codeOf(error) === "SQLITE_CORRUPT") return undefined;
    throw error;
  }
}
