import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { Database } from "../../../tools/end-to-end/harness/database.js";

/** Commits one row for each value, as an app that opens and closes the database would. */
export function insert(path, ...values) {
  mkdirSync(dirname(path), { recursive: true });
  const database = new Database(path, { timeout: 60_000 });
  database.exec("PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS t (value)");
  for (const value of values) database.prepare("INSERT INTO t VALUES (?)").run(value);
  database.close();
}

export function valuesOf(path) {
  const database = new Database(path, { fileMustExist: true });
  try {
    return database.prepare("SELECT value FROM t ORDER BY rowid").pluck().all();
  } finally {
    database.close();
  }
}

/** The values of every database under a folder, by its path there. */
export function valuesIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".db"));
  return Object.fromEntries(names.map((name) => [name, valuesOf(`${folder}/${name}`)]));
}

/** As an app that knows nothing of our state folder would. */
export function remove(path) {
  for (const end of ["", "-wal", "-shm"]) rmSync(path + end, { force: true });
}

/** The words of an app that commits the value 1 to each of these databases, and ends at once. */
export function inserting(...paths) {
  const harness = new URL("../../../tools/end-to-end/harness/database.js", import.meta.url);
  const script = `const { Database } = await import(${JSON.stringify(harness.href)});
  for (const path of ${JSON.stringify(paths)})
    new Database(path).exec("PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS t (value); INSERT INTO t VALUES (1)");`;
  return [process.execPath, "--input-type=module", "-e", script];
}
