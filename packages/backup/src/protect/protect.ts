import {
  checkOptions,
  type Driver,
  flagSchema,
  isStillOpenError,
  type LongCallOptions,
  longCallEntries,
  type Participant,
  type Source,
} from "@stillopen/core";
import * as v from "valibot";
import { type BacklogOptions, backlogEntries, limitBacklog } from "../backlog.js";
import { type Duration, durationSchema, millisecondsOf } from "../duration.js";
import {
  checkApart,
  locationsOf,
  nameOfSource,
  type SourceOptions,
  sourceEntries,
  sourceOf,
} from "../locations.js";
import { participantsSchema, positiveSchema } from "../option-schemas.js";
import { checkRepository, type Repository } from "../repository/repository.js";
import { openSource } from "../sources/open-source.js";
import { checkPolicy, hasPolicy, type Policy, policyEntries } from "../upkeep/policy.js";
import { coverageReaderOf } from "./coverage.js";
import type { GuardEvent } from "./events.js";
import { Guard } from "./guard.js";
import { Jobs } from "./jobs.js";
import type { Intervals } from "./schedule.js";

/** False is never. */
type Every = Duration | false | undefined;

/** With no rule of a `Policy`, no restore point is ever deleted. `signal` cancels the start only. */
export interface ProtectOptions extends LongCallOptions, SourceOptions, Policy, BacklogOptions {
  /** The default is a second. */
  readonly shipEvery?: Duration | undefined;
  /** The defaults are 6 hours and 7 days. No backup is taken of a source that has not changed. */
  readonly incrementalEvery?: Every;
  readonly fullEvery?: Every;
  /** The defaults are 10 minutes, 6 hours and 7 days. */
  readonly compactEvery?: Every;
  readonly pruneEvery?: Every;
  readonly drillEvery?: Every;
  /** How often to read all of a store on disk for damage, while it changes. The default is an hour. */
  readonly scrubEvery?: Every;
  /** As in `backup`. */
  readonly mode?: "fuzzy" | "snapshot" | undefined;
  readonly participants?: readonly Participant[] | undefined;
  readonly rateLimit?: number | undefined;
  readonly scratchBytes?: number | undefined;
  readonly takeOver?: boolean | undefined;
  /** Is told of every event. */
  readonly onEvent?: ((event: GuardEvent) => unknown) | undefined;
}

const everySchema = v.optional(v.union([v.number(), v.string(), v.literal(false)]));
const protectEntries = {
  shipEvery: durationSchema,
  incrementalEvery: everySchema,
  fullEvery: everySchema,
  compactEvery: everySchema,
  pruneEvery: everySchema,
  drillEvery: everySchema,
  scrubEvery: everySchema,
  ...backlogEntries,
  ...policyEntries,
  mode: v.optional(v.picklist(["fuzzy", "snapshot"])),
  participants: participantsSchema,
  rateLimit: positiveSchema,
  scratchBytes: positiveSchema,
  takeOver: flagSchema,
  onEvent: v.optional(v.function()),
  ...sourceEntries,
  ...longCallEntries,
};

/**
 * Takes the first backup, ships the log, and keeps the repository up, until the guard is closed.
 * Every process of an app may call it: one does the work, and another takes over when it dies.
 */
export async function protect(
  source: Source | Driver,
  repository: Repository,
  options: ProtectOptions = {},
): Promise<Guard> {
  checkOptions("protect", protectEntries, options);
  checkRepository(repository);
  if (hasPolicy(options)) checkPolicy(options);
  const every = intervalsOf(options);
  const {
    signal,
    takeOver = false,
    onEvent,
    mode,
    participants,
    rateLimit,
    scratchBytes,
    onProgress,
  } = options;
  const from = sourceOf(source, options);
  const session = await openSource(from, "protect");
  const readCoverage = coverageReaderOf(session, repository, nameOfSource(from));
  try {
    checkApart(from, session, repository.location);
    repository.spareRoom.forSourceAt(locationsOf(from, session));
    await limitBacklog(session, repository.location, options);
    if (!(await repository.find(signal))) await repository.checkCreatable(signal);
    if (!takeOver) await readCoverage(signal);
  } catch (error) {
    // An outage is no reason not to start.
    if (!isStillOpenError(error, "UNAVAILABLE")) {
      await session.close();
      throw error;
    }
  }
  const policy = Object.fromEntries(
    Object.keys(policyEntries).map((rule) => [rule, options[rule as keyof Policy]]),
  );
  return new Guard({
    session,
    location: repository.location,
    readCoverage,
    jobs: new Jobs(from, session, repository, {
      backup: { mode, participants, rateLimit, scratchBytes, onProgress },
      policy,
    }),
    every: session.scrub ? every : { ...every, scrub: Number.POSITIVE_INFINITY },
    takeOver,
    onEvent,
    onCommit: from.onCommit?.bind(from),
  });
}

function intervalsOf(options: ProtectOptions): Intervals {
  const of = (name: `${keyof Intervals}Every`, fallback: string): number => {
    const given = options[name] ?? fallback;
    return given === false ? Number.POSITIVE_INFINITY : millisecondsOf(name, given);
  };
  return {
    ship: Math.min(of("shipEvery", "1s"), 86_400_000),
    incremental: of("incrementalEvery", "6h"),
    full: of("fullEvery", "7d"),
    compact: of("compactEvery", "10min"),
    prune: hasPolicy(options) ? of("pruneEvery", "6h") : Number.POSITIVE_INFINITY,
    drill: of("drillEvery", "7d"),
    scrub: of("scrubEvery", "1h"),
  };
}
