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
import { openDrill } from "../place/drill.js";
import { type Kind, Place } from "../place/place.js";
import { type PlaceTarget, targetAt } from "../place/target.js";
import { Build } from "./build.js";
import type { Engine } from "./engine.js";
import { openSession } from "./session.js";

/** A database to back up or restore to. It holds nothing open between calls, so it needs no closing. */
export type Database = Source & PlaceTarget & Required<Pick<RestoreTarget, "asSource">>;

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
  const kind: Kind = {
    kind: engine.kind,
    lockFile: engine.lockFile,
    holds: (path) => engine.holds(path),
    startBuild: (_, path, signal) => Build.start(engine, path, signal),
  };
  DRILLS.set(engine.kind, (signal) => openDrill(kind, signal));
  return async (path, options = {}) => {
    checkOptions(engine.kind, { db: v.optional(v.unknown()) }, options);
    if (typeof path !== "string" || /^$|\0|^\w+:\/\//.test(path))
      throw new StillOpenError(
        "INVALID_ARGUMENT",
        `${engine.kind}() takes the path of a database's folder.`,
      );
    return databaseOf(
      new Place(kind, await onDisk(path, () => realPathOf(resolve(path)))),
      engine,
      options.db,
    );
  };
}

function databaseOf<Db>(place: Place, engine: Engine<Db>, db: Db | undefined): Database {
  const target = targetAt(place);
  const database: Database = {
    ...target,
    openSession: (purpose) => place.guarded(() => openSession(place, engine, db, purpose)),
    openReplacement: () =>
      db === undefined ? target.openReplacement() : Promise.reject(place.inUse()),
    asSource: () => database,
  };
  return database;
}
