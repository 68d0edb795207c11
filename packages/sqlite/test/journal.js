import { expect } from "vitest";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { bodyOf, SLOTS } from "./transactions.js";

/** Checks a database against what its journal says was done to it, and returns that journal. */
export function journalOf(path) {
  const db = new Database(path, { fileMustExist: true });
  try {
    return db.transaction(() => {
      expect(db.pragma("integrity_check", { simple: true })).toBe("ok");
      const tokens = db.prepare("SELECT token FROM journal ORDER BY n").pluck().all();
      const items = new Map();
      for (const token of tokens) {
        items.set(token % SLOTS, token);
        items.delete((token * 7 + 1) % SLOTS);
      }
      const rows = db.prepare("SELECT id, body FROM items ORDER BY id").all();
      expect(rows.map(({ id }) => id)).toEqual([...items.keys()].sort((a, b) => a - b));
      expect(rows.filter(({ id, body }) => body !== bodyOf(items.get(id))).length).toBe(0);
      return tokens;
    })();
  } finally {
    db.close();
  }
}
