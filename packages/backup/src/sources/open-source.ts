import {
  ancestrySchema,
  type Batch,
  type CaptureOptions,
  type Coordinator,
  havingMethods,
  idSchema,
  type KeptLog,
  type KeptPoint,
  Ledger,
  type Notes,
  type Observer,
  type Point,
  type Prepared,
  type SessionPurpose,
  type Source,
  type SourceHealth,
  type SourceIdentity,
  type SourceLog,
  type SourceSession,
  StillOpenError,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { type CheckedCapture, checkedCapture } from "./checked-capture.js";
import { brokenContract, checkFromSource } from "./checks.js";

/** A source's session as the engine uses it: checked, in one piece, and with a stand-in for a missing log. */
export interface OpenSource extends SourceIdentity, SourceHealth {
  readonly notes: Notes;
  readonly coordinator?: Coordinator | undefined;
  /** Where its state and its logs are, if not within its location. */
  readonly stateAt: string | undefined;
  readonly logsAt: string | undefined;
  readonly hasLog: boolean;
  capture(options: CaptureOptions): Promise<CheckedCapture>;
  head(): Promise<number>;
  log(after: Point, through: number): AsyncIterable<Batch>;
  readonly mayBePast?: ((position: number) => Promise<boolean>) | undefined;
  readonly keptLog?: (() => Promise<KeptLog>) | undefined;
  readonly retire?: (() => Promise<void>) | undefined;
  readonly fingerprint?: (() => Promise<string>) | undefined;
  readonly prepare?: (() => Promise<Prepared>) | undefined;
  readonly keepPoint?: (() => Promise<KeptPoint | undefined>) | undefined;
  readonly observer?: Observer | undefined;
  /** Under `protect`, for a source with an observer: what its last commit lacks. */
  missing?(): readonly string[];
  close(): Promise<void>;
}

const sessionSchema = v.object({
  identity: v.object({
    kind: v.pipe(v.string(), v.nonEmpty()),
    timeline: idSchema,
    ancestry: ancestrySchema,
  }),
  state: v.object({
    notes: havingMethods("notes", "create", "read", "list", "delete"),
    location: v.optional(v.string()),
  }),
  capture: v.function(),
  log: v.optional(
    v.object({ head: v.function(), read: v.function(), location: v.optional(v.string()) }),
  ),
});

const HEALTH = ["problems", "scrub", "updaters", "dataSets", "checkNotReplaced"] as const;

export async function openSource(source: Source, purpose: SessionPurpose): Promise<OpenSource> {
  const session = await source.openSession(purpose);
  try {
    checkFromSource("session", sessionSchema, session);
    if (purpose === "protect" && !session.log) throw noLogToShip(source);
    return flattened(session);
  } catch (error) {
    await session.close();
    throw error;
  }
}

function flattened(session: SourceSession): OpenSource {
  const {
    identity: { kind, timeline, ancestry },
    state,
    health,
  } = session;
  let captured: Point | undefined;
  const log =
    session.log ??
    absentLog(state.notes, () => captured?.position ?? ancestry.ancestors[0]?.position ?? 0);
  return {
    kind,
    timeline,
    ancestry,
    notes: state.notes,
    coordinator: state.coordinator,
    stateAt: state.location,
    logsAt: log.location,
    hasLog: session.log !== undefined,
    async capture(options) {
      // Backups are ordered by position, so one that fell back would never be restored as the latest.
      const last = session.log
        ? -1
        : ((await new Ledger(state.notes).copies()).at(-1)?.logAfter ?? -1);
      const capture = checkedCapture(await session.capture(options), session.log !== undefined);
      if (capture.state.point.position <= last)
        throw brokenContract(`position has not risen since its backup at position ${last}`);
      captured = capture.state.point;
      return capture;
    },
    head: () => log.head(),
    log: (after, through) => log.read(after, through),
    mayBePast: log.mayBePast?.bind(log),
    keptLog: log.kept?.bind(log),
    retire: log.retire?.bind(log),
    fingerprint: state.fingerprint?.bind(state),
    observer: session.observer,
    prepare: session.prepare?.bind(session),
    keepPoint: session.keepPoint?.bind(session),
    ...Object.fromEntries(
      HEALTH.flatMap((name) => (health?.[name] ? [[name, health[name].bind(health)]] : [])),
    ),
    close: () => session.close(),
  };
}

/** A source with no log has a position for each capture, and no commits that lead from one to the next. */
function absentLog(notes: Notes, lastKnown: () => number): SourceLog {
  return {
    async head() {
      const copies = await new Ledger(notes).copies();
      return Math.max(lastKnown(), copies.at(-1)?.logAfter ?? 0);
    },
    async *read(after, through) {
      if (after.position < through) throw new StillOpenError("RETIRED", "This source has no log.");
      yield* [];
    },
  };
}

function noLogToShip({ location }: Source): StillOpenError {
  return new StillOpenError(
    "UNSUPPORTED",
    `${location} has no log, so protect has nothing to ship.`,
    {
      hint: "Take incremental backups on a schedule instead (backup --incremental).",
    },
  );
}
