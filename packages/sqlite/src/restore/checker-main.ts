// The child process that checks a restored file. It loads little of ours, so that it starts quickly.
import Database from "better-sqlite3";
import type { Verdict } from "./checker.js";
import { examine } from "./examination.js";

const database = new Database(process.argv[2] as string, { fileMustExist: true });

function verdict(): Verdict {
  try {
    return examine(database);
  } catch (error) {
    if (!(error instanceof Database.SqliteError)) throw error;
    const { code, message } = error;
    return /^SQLITE_(CORRUPT|NOTADB)/.test(code)
      ? { broken: message }
      : { failure: { code, message } };
  }
}

process.on("message", () => {
  const found = verdict();
  database.close();
  process.send?.(found);
});
process.send?.("open");
