import { messageOf } from "@stillopen/core";
import Database from "better-sqlite3";
import { codeOf } from "../failure.js";

/** What SQLite finds wrong with a file that nobody else has open, if anything. */
export function integrityProblem(path: string): string | undefined {
  const database = new Database(path, { fileMustExist: true });
  try {
    // A schema can need the app's own collations or functions. The quick check needs fewer.
    for (const check of ["integrity_check", "quick_check"]) {
      try {
        // The system has the file cached already. Even this reads the schema, so it can fail.
        database.pragma("cache_size = -2000");
        const verdict = String(database.pragma(`${check}(1)`, { simple: true }));
        return verdict === "ok" ? undefined : verdict;
      } catch (error) {
        if (/^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error))) return messageOf(error);
        if (!codeOf(error).startsWith("SQLITE_ERROR")) throw error;
      }
    }
    return undefined;
  } finally {
    database.close();
  }
}
