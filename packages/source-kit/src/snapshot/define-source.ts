import { resolve } from "node:path";
import {
  checkOptions,
  DRILLS,
  flagSchema,
  type RestoreTarget,
  type Source,
  StillOpenError,
} from "@stillopen/core/internal";
import { onDisk } from "@stillopen/driver-local/internal";
import * as v from "valibot";
import { realPathOf } from "../files/disk.js";
import { existsAlready } from "../state/install.js";
import { openDrill } from "./drill.js";
import type { Engine } from "./engine.js";
import { Place } from "./place.js";
import { openSession } from "./session.js";
import { holdsOtherFiles, openReplacement, openWriter } from "./target.js";

/** A database to back up or restore to. It holds nothing open between calls, so it needs no closing. */
export type Database = Source & Required<Omit<RestoreTarget, "encrypted" | "openRefresher">>;

/** The database at a path. An app that has it open passes its handle, which is used and never closed. */
export type DatabaseAt<Db> = (
  path: string,
  options?: { readonly db?: Db | undefined },
) => Promise<Database>;

const engineEntries = {
  kind: v.pipe(v.string(), v.regex(/^[a-z][a-z0-9-]+$/, "expected a word in lower case")),
  holds: v.function(),
  open: v.function(),
  close: v.function(),
  snapshot: v.function(),
  write: v.function(),
  check: v.optional(v.function()),
  lockFile: v.optional(
    v.union([v.pipe(v.string(), v.nonEmpty()), v.literal(false)], "expected a name, or false"),
  ),
  managesFiles: flagSchema,
};

/**
 * Makes a source and a restore target of an engine that can iterate a snapshot, and enters its kind for drills.
 *
 * @example
 * const level = defineSource({ kind: "level", holds, open, close, snapshot, write });
 * await backup(await level("./data", { db }), repository, { incremental: true });
 */
export function defineSource<Db>(engine: Engine<Db>): DatabaseAt<Db> {
  checkOptions("defineSource", engineEntries, engine);
  DRILLS.set(engine.kind, (signal) => openDrill(engine, signal));
  return async (path, options = {}) => {
    checkOptions(engine.kind, { db: v.optional(v.unknown()) }, options);
    if (typeof path !== "string" || /^$|\0|^\w+:\/\//.test(path))
      throw new StillOpenError(
        "INVALID_ARGUMENT",
        `${engine.kind}() takes the path of a database's folder.`,
      );
    return databaseOf(
      new Place(engine, await onDisk(path, () => realPathOf(resolve(path)))),
      options.db,
    );
  };
}

function databaseOf<Db>(place: Place<Db>, db: Db | undefined): Database {
  const database: Database = {
    kind: place.engine.kind,
    location: place.location,
    openSession: (purpose) => place.guarded(() => openSession(place, db, purpose)),
    inspect: () => place.guarded(() => place.inspect()),
    explainNotEmpty: async () =>
      (await database.inspect()) === "occupied"
        ? holdsOtherFiles(place)
        : existsAlready(place.layout),
    openWriter: (signal, options) => place.guarded(() => openWriter(place, signal, options)),
    openReplacement: () =>
      place.guarded(() => {
        if (db !== undefined) throw place.inUse();
        return openReplacement(place);
      }),
    asSource: () => database,
  };
  return database;
}
