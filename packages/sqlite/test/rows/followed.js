import { openRepository, protect } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { onTestFinished } from "vitest";
import { closing, scratch } from "../../../../tools/end-to-end/harness/scratch.js";
import { PLAIN } from "../scene.js";
import { connect } from "./oracle.js";

/** A database under `protect`. `create` opens it, and gives it what its first backup is to have. */
export async function followed(create, options = {}) {
  const path = scratch();
  const db = create(path("app.db"));
  onTestFinished(() => void (db.isOpen && db.close()));
  const source = closing(await sqlite(path("app.db")));
  const repository = await openRepository(local(path("repository")), PLAIN);
  const guard = closing(await protect(source, repository, { shipEvery: "1h", ...options }));
  await guard.ready;
  const session = closing(await source.openSession("watch"));
  const head = () => session.log.head();
  /** Returns the position. */
  const commit = (sql) => {
    db.exec(`BEGIN; ${sql}; COMMIT`);
    return head();
  };
  return { path, db, source, repository, guard, head, commit, live: { repository } };
}

export const withSchema = (sql) => (file) => {
  const db = connect(file);
  db.exec(`PRAGMA journal_mode = WAL; ${sql}`);
  return db;
};

export async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}
