import { checkOptions, type Driver, flagSchema, StillOpenError } from "@stillopen/core/internal";
import { type LocationOptions, locationEntries } from "@stillopen/objects/internal";
import * as v from "valibot";
import { withSharedListings } from "../location/opening-listing.js";
import { Places } from "../location/place.js";
import { Engine } from "../updater/engine.js";
import { dropAbandonedLoads } from "./load.js";
import { Store } from "./store.js";

export interface StoreOptions extends LocationOptions {
  /** Updaters that give the same name share a log. By default all share one, and false gives this one its own. */
  readonly logGroup?: string | false | undefined;
  /** Keeps out other updaters, but not readers or backups. */
  readonly exclusive?: boolean | undefined;
  readonly readOnly?: boolean | undefined;
  /** False makes a missing store an error. A read-only handle never creates one. */
  readonly create?: boolean | undefined;
  /** Says that the data or the logs were moved here, and that the old place is no longer used. */
  readonly moved?: boolean | undefined;
  /** How long a commit waits for its turn. The default is 30,000. */
  readonly turnTimeoutMs?: number | undefined;
}

export const storeEntries = {
  ...locationEntries,
  logGroup: v.optional(v.union([v.pipe(v.string(), v.nonEmpty()), v.literal(false)])),
  exclusive: flagSchema,
  readOnly: flagSchema,
  create: flagSchema,
  moved: flagSchema,
  turnTimeoutMs: v.optional(v.pipe(v.number(), v.minValue(1))),
};

/** Opens the store at a location, creating it if there is none, and recovering it if it was killed. */
export async function openStore(location: Driver, options: StoreOptions = {}): Promise<Store> {
  checkOptions("openStore", storeEntries, options);
  const { readOnly = false, create = true, exclusive, logGroup, moved, turnTimeoutMs } = options;
  if (readOnly && exclusive) {
    throw new StillOpenError("INVALID_ARGUMENT", "A read-only handle cannot be exclusive.");
  }
  const places = new Places(location, options);
  const role = readOnly ? "reader" : "updater";
  const open = (): Promise<Engine> =>
    Engine.open(places, {
      role,
      create: create && !readOnly && "open",
      exclusive,
      logGroup,
      moved,
      turnTimeoutMs,
    });
  const engine = await (moved ? open() : withSharedListings(places, role, open));
  // It only frees space, and the next opening tries again.
  if (!readOnly && engine.replica.catalog.loading.length > 0)
    await dropAbandonedLoads(engine).catch(() => {});
  return new Store(engine, readOnly);
}
