import { statSync } from "node:fs";
import {
  type Coordinator,
  type Replacement,
  type RestoreTarget,
  type SessionPurpose,
  type Source,
  type SourceSession,
  StillOpenError,
  type TargetWriter,
} from "@stillopen/core";
import { ifPresent } from "./disk.js";
import { guarded, notFound } from "./failure.js";
import { Layout } from "./layout.js";
import { KIND } from "./pages.js";
import { openReplacement } from "./restore/replacement.js";
import { inspect, openWriter } from "./restore/target.js";
import { Session } from "./source/session.js";
import { Supervisor } from "./source/supervisor.js";
import { enter, openCoordinator } from "./state/sharing.js";

const MARK_BYTES = 255;

/** A SQLite database, to back up, protect or restore to. A child process runs while it is in use. */
export class SqliteDatabase implements Source, RestoreTarget, AsyncDisposable {
  readonly kind = KIND;
  readonly location: string;
  readonly #layout: Layout;
  readonly #enableWal: boolean;
  #shared: { follower: Supervisor; users: number } | undefined;
  #closed = false;

  constructor(path: string, enableWal: boolean) {
    this.location = `sqlite:${path}`;
    this.#layout = new Layout(path);
    this.#enableWal = enableWal;
  }

  /** Names a restore point that has everything committed so far. */
  async mark(name: string): Promise<{ position: number; time: number }> {
    const isText = typeof name === "string" && name !== "" && name.isWellFormed();
    if (!isText || Buffer.byteLength(name) > MARK_BYTES) {
      const problem = `A mark's name is a string of 1 to ${MARK_BYTES} bytes.`;
      throw new StillOpenError(isText ? "LIMIT_EXCEEDED" : "INVALID_ARGUMENT", problem, {
        hint: "Use another name.",
      });
    }
    return this.#use(async () => {
      const { follower, leave } = this.#join();
      const { point } = await follower.call("head", { type: "mark", name }).finally(leave);
      return { position: point.position, time: point.time };
    });
  }

  openSession(purpose: SessionPurpose): Promise<SourceSession> {
    return this.#use(async () => {
      const layout = this.#layout;
      if (purpose === "protect" && !this.#enableWal) checkBegun(layout.database);
      const { follower, leave } = this.#join();
      let coordinator: Coordinator | undefined;
      try {
        const { identity, isWal } = await follower.identify();
        if (purpose === "protect" && !isWal) throw this.#needsWal();
        coordinator = await openCoordinator(layout);
        const lease = purpose === "backup" ? (await enter(coordinator, "backup")).name : undefined;
        return new Session({ layout, identity, coordinator, follower, leave, lease });
      } catch (error) {
        await Promise.all([leave(), coordinator?.close()]);
        throw error;
      }
    });
  }

  inspect(): ReturnType<RestoreTarget["inspect"]> {
    return this.#use(() => inspect(this.#layout));
  }

  openWriter(signal?: AbortSignal): Promise<TargetWriter> {
    return this.#use(() => openWriter(this.#layout, signal));
  }

  openReplacement(): Promise<Replacement> {
    return this.#use(() => openReplacement(this.#layout));
  }

  asSource(): Source {
    return this;
  }

  /** Refuses further use. Close a guard first: this stops the follower that it relies on. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#shared?.follower.stop();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #use<T>(work: () => T | Promise<T>): Promise<T> {
    return guarded(this.#layout.database, () => {
      if (this.#closed) throw new StillOpenError("CLOSED", `${this.location} is closed.`);
      return work();
    });
  }

  /** Everything that uses this object at one time shares a follower. The last to leave stops it. */
  #join(): { follower: Supervisor; leave: () => Promise<void> } {
    const path = this.#layout.database;
    if (!ifPresent(() => statSync(path))) throw notFound(path);
    const how = this.#enableWal ? "enable-wal" : "follow";
    this.#shared ??= { follower: new Supervisor({ path, how }), users: 0 };
    const shared = this.#shared;
    shared.users++;
    let left: Promise<void> | undefined;
    const leave = async (): Promise<void> => {
      if (--shared.users > 0) return;
      this.#shared = undefined;
      await shared.follower.stop();
    };
    return { follower: shared.follower, leave: () => (left ??= leave()) };
  }

  #needsWal(): StillOpenError {
    const { database } = this.#layout;
    return new StillOpenError(
      "UNSUPPORTED",
      `${database} is in rollback-journal mode, and protecting it needs WAL mode.`,
      { hint: "Switch it with enableWal (--enable-wal). A backup works in either mode." },
    );
  }
}

/** SQLite creates the file when an app opens it, which is before the app chooses a journal mode. */
function checkBegun(database: string): void {
  if (ifPresent(() => statSync(database))?.size !== 0) return;
  throw new StillOpenError("STORE_NOT_FOUND", `The database ${database} is still an empty file.`, {
    hint: "Wait for the app to write to it (--wait), or switch it to WAL mode with enableWal (--enable-wal).",
  });
}
