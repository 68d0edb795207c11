import { statSync } from "node:fs";
import {
  type Coordinator,
  isStillOpenError,
  type Refresher,
  type RefresherOptions,
  type Replacement,
  type RestoreTarget,
  type SessionPurpose,
  type Source,
  type SourceSession,
  StillOpenError,
  type TargetWriter,
  type WriterOptions,
} from "@stillopen/core";
import { openCoordinator } from "@stillopen/source-kit";
import { ifPresent } from "@stillopen/source-kit/files";
import { guarded, notFound, readOnly } from "./failure.js";
import { Layout } from "./layout.js";
import { KIND } from "./pages.js";
import { openReplacement } from "./restore/replacement.js";
import { inspect, openWriter } from "./restore/target.js";
import { Session, type SessionParts } from "./source/session.js";
import { Supervisor } from "./source/supervisor.js";
import { checkNoStandby, openRefresher } from "./standby/refresher.js";
import { endOfSpool } from "./state/segments.js";
import { enter } from "./state/sharing.js";
import { placeState } from "./state/stand-in.js";
import { readStateUnlessDamaged } from "./state/state-file.js";

const MARK_BYTES = 255;

/** A SQLite database, to back up, protect or restore to. A child process runs while it is in use. */
export class SqliteDatabase implements Source, RestoreTarget, AsyncDisposable {
  readonly kind = KIND;
  readonly tellsOfAllCommits = true;
  readonly location: string;
  readonly #layout: Layout;
  readonly #enableWal: boolean;
  /** By state folder. */
  readonly #shared = new Map<string, { follower: Supervisor; users: number }>();
  readonly #listeners = new Set<() => void>();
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
      const { follower, leave } = await this.#join("watch");
      const { point } = await follower.call("head", { type: "mark", name }).finally(leave);
      return { position: point.position, time: point.time };
    });
  }

  /** While a session is open, calls back soon after a commit by any process. Returns a stop. */
  onCommit(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  openSession(purpose: SessionPurpose): Promise<SourceSession> {
    return this.#use(async () => {
      const { database } = this.#layout;
      if (purpose === "protect" && !this.#enableWal) checkBegun(database);
      if (purpose !== "watch") await checkNoStandby(this.#layout);
      const { layout, follower, leave } = await this.#join(purpose);
      let coordinator: Coordinator | undefined;
      try {
        if (purpose === "watch") {
          const found = await watch(layout, follower);
          coordinator = await openCoordinator(layout);
          return new Session({ ...found, layout, coordinator, follower, leave, lease: undefined });
        }
        const { identity, isWal, isReadOnly } = await follower.identify(true);
        if (purpose === "protect" && isReadOnly)
          throw readOnly(database, "so it cannot be followed");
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

  openWriter(signal?: AbortSignal, options?: WriterOptions): Promise<TargetWriter> {
    return this.#use(() => openWriter(this.#layout, signal, options));
  }

  openReplacement(): Promise<Replacement> {
    return this.#use(() => openReplacement(this.#layout));
  }

  openRefresher(options: RefresherOptions): Promise<Refresher> {
    return this.#use(() => openRefresher(this.#layout, options));
  }

  asSource(): Source {
    return this;
  }

  /** Refuses further use. Close a guard first: this stops the follower that it relies on. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#shared.values()].map(({ follower }) => follower.stop()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #use<T>(work: () => T | Promise<T>): Promise<T> {
    return guarded(this.#layout.database, () => {
      this.#checkOpen();
      return work();
    });
  }

  #checkOpen(): void {
    if (this.#closed) throw new StillOpenError("CLOSED", `${this.location} is closed.`);
  }

  /** Everything that uses this object at one time shares a follower. The last to leave stops it. */
  async #join(
    purpose: SessionPurpose,
  ): Promise<Pick<SessionParts, "layout" | "follower" | "leave">> {
    const path = this.#layout.database;
    if (!ifPresent(() => statSync(path))) throw notFound(path);
    const layout = await placeState(this.#layout, purpose);
    this.#checkOpen();
    const { folder } = layout;
    const how = this.#enableWal ? "enable-wal" : "follow";
    const shared = this.#shared.get(folder) ?? {
      follower: new Supervisor({ path, folder, how }, undefined, () => {
        for (const listener of this.#listeners) listener();
      }),
      users: 0,
    };
    this.#shared.set(folder, shared);
    shared.users++;
    let left: Promise<void> | undefined;
    const leave = async (): Promise<void> => {
      if (--shared.users > 0) return;
      this.#shared.delete(folder);
      await shared.follower.stop();
    };
    return { layout, follower: shared.follower, leave: () => (left ??= leave()) };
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

/** `status` and `detach` are the remedies for a database that cannot be followed, so they go by its state. */
async function watch(
  layout: Layout,
  follower: Supervisor,
): Promise<Pick<SessionParts, "identity" | "unfollowed">> {
  try {
    const { identity } = await follower.identify();
    await follower.call("head");
    return { identity };
  } catch (error) {
    if (!isStillOpenError(error, "DISK_FULL", "ACCESS_DENIED", "UNSUPPORTED")) throw error;
    const saved = readStateUnlessDamaged(layout.state);
    if (!saved) throw error;
    const { identity, point } = saved;
    const position = Math.max(point.position, endOfSpool(layout, identity.timeline));
    return {
      identity,
      unfollowed: { problem: `${error.message} ${error.hint ?? ""}`.trim(), position },
    };
  }
}

/** SQLite creates the file when an app opens it, which is before the app chooses a journal mode. */
function checkBegun(database: string): void {
  if (ifPresent(() => statSync(database))?.size !== 0) return;
  throw new StillOpenError("STORE_NOT_FOUND", `The database ${database} is still an empty file.`, {
    hint: "Wait for the app to write to it (--wait), or switch it to WAL mode with enableWal (--enable-wal).",
  });
}
