import {
  DatabaseSync,
  type DatabaseSyncInstance,
  type EnhancedDatabaseSync,
  enhance,
} from "@photostructure/sqlite";

/** The SQLite of an app, and of the rows in which SQLite is the peer. */
export function openSqlite(
  path: string,
  timeout = 5000,
): EnhancedDatabaseSync<DatabaseSyncInstance> {
  return enhance(new DatabaseSync(path, { timeout }));
}
