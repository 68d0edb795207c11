// The child process that runs integrity_check. It loads nothing of ours, so that it starts quickly.
import Database from "better-sqlite3";
import type { Verdict } from "./checker.js";

const database = new Database(process.argv[2] as string, { fileMustExist: true });

function verdict(): Verdict {
  // A schema can need the app's own collations or functions. The quick check needs fewer.
  for (const check of ["integrity_check", "quick_check"]) {
    try {
      // The system has the file cached already. Even this reads the schema, so it can fail.
      database.pragma("cache_size = -2000");
      const found = String(database.pragma(`${check}(1)`, { simple: true }));
      return found === "ok" ? {} : { problem: found };
    } catch (error) {
      if (!(error instanceof Database.SqliteError)) throw error;
      const { code, message } = error;
      if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return { problem: message };
      if (!code.startsWith("SQLITE_ERROR")) return { failure: { code, message } };
    }
  }
  return {};
}

process.on("message", () => {
  const found = verdict();
  database.close();
  process.send?.(found);
});
process.send?.("open");
