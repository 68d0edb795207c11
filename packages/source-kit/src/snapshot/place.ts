import { lstatSync } from "node:fs";
import { join } from "node:path";
import { isStillOpenError, messageOf, StillOpenError } from "@stillopen/core/internal";
import { diskError, ifPresent, namesIn, ownerFor } from "@stillopen/driver-local/internal";
import { giveTree } from "../files/tree.js";
import { StateLayout } from "../state/layout.js";
import type { Engine } from "./engine.js";
import { tryEngineLock } from "./engine-lock.js";
import { Identities } from "./identities.js";

const IN_USE_HINT =
  "Stop whatever has it open. Only that app can back it up meanwhile, by passing its handle. Nothing was changed.";

export interface Opened<Db> {
  readonly db: Db;
  /** It may be called twice. */
  close(): Promise<void>;
}

/** An engine, and the path at which one of its databases is or will be. */
export class Place<Db> {
  readonly engine: Engine<Db>;
  readonly path: string;
  readonly location: string;
  readonly layout: StateLayout;
  readonly identities: Identities;

  constructor(engine: Engine<Db>, path: string) {
    this.engine = engine;
    this.path = path;
    this.location = `${engine.kind}:${path}`;
    this.layout = new StateLayout(path);
    this.identities = new Identities(this.layout, engine.lockFile || undefined);
  }

  /** An empty folder is what an image or a deploy script leaves, and counts as absent. */
  async inspect(): Promise<"absent" | "present" | "occupied"> {
    const found = ifPresent(() => lstatSync(this.path));
    if (found && !found.isDirectory()) return "occupied";
    if (namesIn(this.path).length === 0) return "absent";
    return (await this.hasDatabase()) ? "present" : "occupied";
  }

  /** To some engines, even an empty folder is one. */
  async hasDatabase(): Promise<boolean> {
    return (
      ifPresent(() => lstatSync(this.path))?.isDirectory() === true && this.engine.holds(this.path)
    );
  }

  /** Keeps the engine from opening the database, or throws `STORE_OPEN`. Returns how to let go. */
  lock(): () => void {
    const { lockFile } = this.engine;
    const release = lockFile ? tryEngineLock(join(this.path, lockFile)) : () => {};
    if (!release) throw this.inUse();
    return release;
  }

  /** Even to be read, an engine may write. What root made there could lock the app out, so it is given away. */
  async open(path: string = this.path, create = false): Promise<Opened<Db>> {
    const { engine } = this;
    const [owner, since] = [engine.managesFiles ? undefined : ownerFor(path, path), Date.now()];
    let db: Db;
    try {
      db = await engine.open(path, { create });
    } catch (error) {
      giveTree(path, owner, since);
      throw error;
    }
    let closing: Promise<void> | undefined;
    const close = async (): Promise<void> => {
      await engine.close(db);
      giveTree(path, owner, since);
    };
    return { db, close: () => (closing ??= close()) };
  }

  /** Gives our codes to whatever the work throws. */
  async guarded<T>(work: () => T | Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      throw this.explained(error);
    }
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
