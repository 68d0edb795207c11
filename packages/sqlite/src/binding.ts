// SQLite itself. Only our child processes load it, and only when they need a connection.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type * as Binding from "@photostructure/sqlite";

export type Connection = Binding.DatabaseSyncInstance;

let binding: Pick<typeof Binding, "DatabaseSync"> | undefined;

/**
 * Opens a database that exists, or with no path a temporary one. It waits for no lock. On Node 20, a connection stays open past `close`
 * while a prepared statement of its own lives, so use only `exec` on a database that others use.
 */
export function connect(
  path: string | undefined,
  options: Binding.DatabaseSyncOptions = {},
): Connection {
  binding ??= builtIn() ?? createRequire(import.meta.url)("@photostructure/sqlite");
  const { DatabaseSync } = binding as NonNullable<typeof binding>;
  const uri = path === undefined ? "file:" : uriOf(path, options.readOnly ? "ro" : "rw");
  return new DatabaseSync(uri, { defensive: false, ...options });
}

export function uriOf(path: string, mode: "ro" | "rw"): string {
  return `${pathToFileURL(path)}?mode=${mode}`;
}

/** Node's own, unless its SQLite is from before 3.51.3: there a checkpoint can race a reset of the WAL. */
function builtIn(): typeof binding {
  const found = process.getBuiltinModule("node:sqlite") as typeof binding;
  if (!found) return undefined;
  const probe = new found.DatabaseSync(":memory:");
  const version = String(probe.prepare("SELECT sqlite_version() AS version").get().version);
  probe.close();
  return version.localeCompare("3.51.3", "en", { numeric: true }) >= 0 ? found : undefined;
}
