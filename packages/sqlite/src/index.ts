import { existsSync } from "node:fs";
import { resolve } from "node:path";
import {
  checkOptions,
  DRILLS,
  flagSchema,
  READERS,
  StillOpenError,
} from "@stillopen/core/internal";
import { realPathOf } from "@stillopen/source-kit/files";
import { SqliteDatabase } from "./database.js";
import { guarded } from "./failure.js";
import { KIND } from "./pages.js";
import { SqlitePattern } from "./pattern.js";
import { openDrill } from "./restore/drill.js";

DRILLS.set(KIND, openDrill);
READERS.set(KIND, async () => (await import("./past/reader.js")).reader);

export type { SqliteDatabase, SqlitePattern };

export interface SqliteOptions {
  /** Switches a database in rollback-journal mode to WAL mode, for good, when it is used as a source. */
  readonly enableWal?: boolean | undefined;
}

/** Every database that matches a path with `*` or `**` in it, now and later. */
export function sqlite(
  pattern: `${string}*${string}`,
  options?: SqliteOptions,
): Promise<SqlitePattern>;
/** The SQLite database at a path. Nothing is opened or created until it is used. */
export function sqlite(path: string, options?: SqliteOptions): Promise<SqliteDatabase>;
export async function sqlite(
  path: string,
  options: SqliteOptions = {},
): Promise<SqliteDatabase | SqlitePattern> {
  checkOptions("sqlite", { enableWal: flagSchema }, options);
  if (typeof path !== "string" || /^$|\0|^:memory:$|^(file|sqlite):|^\w+:\/\//.test(path))
    throw notAPath();
  const open = (each: string): Promise<SqliteDatabase> => databaseAt(each, options);
  // A file can have a star in its name, or in that of a folder above it.
  const starred = resolve(path).replace(/(\*[^*\\/]*)[^*]*$/, "$1");
  return path.includes("*") && !existsSync(starred)
    ? new SqlitePattern(resolve(path), open)
    : open(path);
}

async function databaseAt(path: string, options: SqliteOptions): Promise<SqliteDatabase> {
  // SQLite keeps its WAL beside the file that a link leads to.
  const real = await guarded(path, () => realPathOf(resolve(path)));
  if (real !== real.trimEnd()) throw notAPath();
  return new SqliteDatabase(real, options.enableWal ?? false);
}

function notAPath(): StillOpenError {
  return new StillOpenError("INVALID_ARGUMENT", "sqlite() takes the path of a database file.", {
    hint: 'Pass a plain path, such as "app.db": no URI, no ":memory:", and no space at its end.',
  });
}
