import { lstatSync } from "node:fs";
import { join } from "node:path";
import {
  isStillOpenError,
  messageOf,
  type RecoveryTarget,
  StillOpenError,
} from "@stillopen/core/internal";
import { diskError, ifPresent, namesIn } from "@stillopen/driver-local/internal";
import { randomId } from "@stillopen/objects";
import { ARRIVING, BUILDING, isDataIn } from "../files/volume.js";
import { inTurn } from "../state/install.js";
import { StateLayout } from "../state/layout.js";
import { openCoordinator } from "../state/sharing.js";
import type { Builder } from "./builder.js";
import { tryEngineLock } from "./engine-lock.js";
import { Identities, type Identity, newIdentity } from "./identities.js";

const IN_USE_HINT =
  "Stop whatever has it open. Only that app can back it up meanwhile, by passing its handle. Nothing was changed.";

/** What the kit has to know of databases that are folders, to give them identities, restores and drills. */
export interface Kind {
  readonly kind: string;
  /** Whether a folder has such a database. */
  holds(path: string): boolean | Promise<boolean>;
  /** As `Engine.lockFile`. */
  readonly lockFile?: string | false | undefined;
  /** Starts a new database at `path`. The folder that this lies in is the build's own too. */
  startBuild(place: Place, path: string, signal: AbortSignal | undefined): Promise<Builder>;
}

/** An engine, and the path at which one of its databases is or will be. */
export class Place {
  readonly engine: Kind;
  readonly path: string;
  readonly location: string;
  readonly layout: StateLayout;
  readonly identities: Identities;
  /** Whether a restore builds within the folder and fills it, and does not take its place. */
  readonly isFilled: boolean;

  constructor(engine: Kind, path: string, stateFolder?: string, isFilled = false) {
    this.isFilled = isFilled;
    this.engine = engine;
    this.path = path;
    this.location = `${engine.kind}:${path}`;
    this.layout = new StateLayout(
      path,
      stateFolder,
      isFilled ? join(path, BUILDING, randomId()) : undefined,
    );
    this.identities = new Identities(this.layout, engine.lockFile || undefined);
  }

  /** The same place, for a restore into a folder that cannot be renamed. */
  filled(): Place {
    return new Place(this.engine, this.path, this.layout.folder, true);
  }

  /** An empty folder is what an image or a deploy script leaves, and counts as absent. */
  async inspect(): Promise<"absent" | "present" | "occupied"> {
    const found = ifPresent(() => lstatSync(this.path));
    if (found && !found.isDirectory()) return "occupied";
    if (!namesIn(this.path).some((name) => name === ARRIVING || isDataIn(this.path, name)))
      return "absent";
    return (await this.hasDatabase()) ? "present" : "occupied";
  }

  /** To some engines, even an empty folder is one. */
  async hasDatabase(): Promise<boolean> {
    return (
      ifPresent(() => lstatSync(this.path))?.isDirectory() === true && this.engine.holds(this.path)
    );
  }

  /** The identity of the database that is here. One that has none gets one, which is kept only if `saves`. */
  async identify(saves: boolean): Promise<Identity> {
    const { layout, identities } = this;
    const known = await identities.current();
    if (known || !saves) return known ?? newIdentity();
    // Two first backups have to agree on the timeline.
    const coordinator = await openCoordinator(layout);
    return inTurn(coordinator, async () => {
      const identity = (await identities.current()) ?? newIdentity();
      await identities.save(identity);
      return identity;
    }).finally(() => coordinator.close());
  }

  /** Keeps the engine from opening the database, or throws `STORE_OPEN`. Returns how to let go. */
  lock(): () => void {
    const { lockFile } = this.engine;
    const release = lockFile ? tryEngineLock(join(this.path, lockFile)) : () => {};
    if (!release) throw this.inUse();
    return release;
  }

  /** Gives our codes to whatever the work throws. */
  async guarded<T>(work: () => T | Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      throw this.explained(error);
    }
  }

  /** A build's part of a writer or a drill, with our codes for its failures. */
  loaderOf(build: Builder): RecoveryTarget {
    const { editor, ranges } = build;
    return {
      ranges,
      load: (block) => this.guarded(() => build.load(block)),
      editor: editor && {
        write: (writes, clear) => this.guarded(() => editor.write(writes, clear)),
        read: (keys) => this.guarded(() => editor.read(keys)),
      },
    };
  }

  explained(error: unknown): StillOpenError {
    if (isStillOpenError(error)) return error;
    const { cause } = Object(error) as { cause?: unknown };
    if (!cause) return diskError(error, this.location);
    const message = `Cannot use ${this.location}: ${messageOf(error)}: ${messageOf(cause)}`;
    return new StillOpenError("STORAGE_FAILED", message, { cause: error });
  }

  inUse(): StillOpenError {
    return new StillOpenError("STORE_OPEN", `${this.location} is open.`, { hint: IN_USE_HINT });
  }
}
