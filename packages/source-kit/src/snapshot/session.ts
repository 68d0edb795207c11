import { join } from "node:path";
import {
  type Capture,
  type CaptureOptions,
  commitTime,
  type Point,
  type SessionPurpose,
  type SourceBlock,
  type SourceIdentity,
  type SourceSession,
  type SourceState,
  StillOpenError,
} from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import { createFolder, fingerprintAt } from "../files/index.js";
import type { Identity } from "../place/identities.js";
import type { Place } from "../place/place.js";
import { takeCharge } from "../place/swap.js";
import { inTurn } from "../state/install.js";
import { notesOf, openCoordinator } from "../state/sharing.js";
import type { Engine, Snapshot } from "./engine.js";
import { open } from "./open.js";
import { blocksOf, RECORDS } from "./records.js";

/** `db` is the app's handle, if it has the database open. */
export async function openSession<Db>(
  place: Place,
  engine: Engine<Db>,
  db: Db | undefined,
  purpose: SessionPurpose,
): Promise<SourceSession> {
  // A ruined database can still be reported on, and replaced.
  if (
    !(await place.hasDatabase()) &&
    (purpose !== "watch" || (await place.inspect()) === "absent")
  ) {
    throw new StillOpenError("STORE_NOT_FOUND", `There is no database at ${place.location}.`, {
      hint: "Check the path. Only a restore creates one.",
    });
  }
  return new Session(place, engine, db, await place.identify(purpose === "backup"));
}

class Session<Db> implements SourceSession {
  readonly identity: SourceIdentity;
  readonly state: SourceState;
  readonly #place: Place;
  readonly #engine: Engine<Db>;
  readonly #appsDb: Db | undefined;
  /** What the capture holds, in the order in which it was taken. */
  readonly #held: { close?(): unknown }[] = [];

  constructor(
    place: Place,
    engine: Engine<Db>,
    db: Db | undefined,
    { timeline, ancestry }: Identity,
  ) {
    const { layout } = place;
    this.#engine = engine;
    this.#place = place;
    this.#appsDb = db;
    this.identity = { kind: engine.kind, timeline, ancestry };
    this.state = {
      location: layout.folder,
      notes: notesOf(layout, timeline),
      fingerprint: () => place.guarded(() => fingerprintAt(layout.database)),
    };
  }

  capture(options: CaptureOptions): Promise<Capture> {
    return this.#place.guarded(async () => {
      if (options.mode === "sharp") this.#checkLockable();
      await this.close();
      const { snapshot, point } = await this.#takeSnapshot(options.signal);
      const { changes } = snapshot;
      return {
        state: { point, dataSets: [{ ...RECORDS, ...changes?.tally }] },
        basis: this.#appsDb === undefined && this.#place.engine.lockFile ? "closed" : "head",
        blocks: (range) => this.#explaining(() => blocksOf(snapshot.records(), range)),
        ...(changes && {
          changedSince: async (position: number) => {
            const changed = await this.#place.guarded(() => changes.since(position));
            return changed && this.#explaining(() => blocksOf(changed));
          },
        }),
      };
    });
  }

  /** One failure must not leave the rest held. */
  async close(): Promise<void> {
    const last = this.#held.pop();
    if (last) await this.#place.guarded(() => last.close?.()).finally(() => this.close());
  }

  /** Within a turn, so that a higher position never has older records. */
  async #takeSnapshot(
    signal: AbortSignal | undefined,
  ): Promise<{ snapshot: Snapshot; point: Point }> {
    const place = this.#place;
    const { layout, identities } = place;
    const engine = this.#engine;
    const byPath = this.#appsDb === undefined;
    const coordinator = this.#hold(
      await (byPath ? takeCharge(place, signal) : openCoordinator(layout)),
    );
    return inTurn(coordinator, async () => {
      const last = await identities.current();
      if (last?.timeline !== this.identity.timeline) throw this.#replaced();
      // An engine that finds its lock taken may have changed files by then.
      if (byPath) place.lock()();
      const db = this.#appsDb ?? this.#hold(await open(engine, place.path)).db;
      const position = last.position + 1;
      const folder = join(layout.timeline(last.timeline), "engine");
      createFolder(folder);
      const snapshot = this.#hold(await engine.snapshot(db, { position, folder }));
      // Afterwards, so that a restore to a time has nothing that was written later.
      const time = commitTime(Date.now(), last.time);
      await identities.save({ ...last, position, time });
      return { snapshot, point: { position, time, stamp: randomId() } };
    });
  }

  #hold<T extends { close?(): unknown }>(thing: T): T {
    this.#held.push(thing);
    return thing;
  }

  async *#explaining(blocks: () => AsyncIterable<SourceBlock>): AsyncGenerator<SourceBlock> {
    try {
      yield* blocks();
    } catch (error) {
      throw this.#place.explained(error);
    }
  }

  #checkLockable(): void {
    const place = this.#place;
    if (this.#appsDb !== undefined) throw place.inUse();
    if (place.engine.lockFile) return;
    throw new StillOpenError(
      "UNSUPPORTED",
      `${place.location} cannot be locked for a sharp backup.`,
      {
        hint: "Leave the mode out. Every backup of it is a snapshot.",
      },
    );
  }

  #replaced(): StillOpenError {
    return new StillOpenError(
      "FOREIGN_HISTORY",
      `${this.#place.location} was replaced as its backup began.`,
      {
        hint: "Nothing was published. Back it up again.",
      },
    );
  }
}
