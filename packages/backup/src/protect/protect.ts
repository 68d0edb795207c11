import {
  checkOptions,
  type Driver,
  isDriver,
  isStillOpenError,
  type LongCallOptions,
  longCallEntries,
  type RestoreTarget,
  type Source,
  StillOpenError,
} from "@stillopen/core/internal";
import { locationEntries } from "@stillopen/objects/internal";
import * as v from "valibot";
import { limitBacklog } from "../backlog.js";
import { millisecondsOf } from "../duration.js";
import {
  checkApart,
  locationsOf,
  nameOfSource,
  type SourceOptions,
  sourceEntries,
  sourceOf,
} from "../locations.js";
import type { OptionsOf } from "../options/option.js";
import { DEFAULT_INTERVALS, protectEntries } from "../options/protect.js";
import { type Policy, policyEntries } from "../options/upkeep.js";
import { checkRepository, type Repository } from "../repository/repository.js";
import { placed } from "../repository/sources.js";
import { restore } from "../restore/restore.js";
import { placeForGiven } from "../sources/given.js";
import { openSource } from "../sources/open-source.js";
import { checkPolicy, hasPolicy } from "../upkeep/policy.js";
import { coverageReaderOf } from "./coverage.js";
import type { GuardEvent } from "./events.js";
import { Guard } from "./guard.js";
import { Jobs } from "./jobs.js";
import type { Intervals } from "./schedule.js";

/** With no rule of a `Policy`, no restore point is ever deleted. `signal` cancels the start only. */
export interface ProtectOptions
  extends OptionsOf<typeof protectEntries>,
    SourceOptions,
    LongCallOptions {
  /** Is told of every event. */
  readonly onEvent?: ((event: GuardEvent) => unknown) | undefined;
}

const allEntries = {
  ...protectEntries,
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
  whole: Repository,
  options: ProtectOptions = {},
): Promise<Guard> {
  checkOptions("protect", allEntries, options);
  checkRepository(whole);
  const given = placeForGiven(whole, options, true);
  if (hasPolicy(options)) checkPolicy(options);
  const every = intervalsOf(options);
  const heartbeats = { everyMs: intervalOf(options, "heartbeat"), ping: options.ping };
  if (heartbeats.ping !== undefined && options.heartbeatEvery === false) {
    throw new StillOpenError(
      "INVALID_ARGUMENT",
      "A ping follows a heartbeat, and those are turned off.",
      {
        hint: "Leave one of the two options out.",
      },
    );
  }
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
  if (options.restoreIfAbsent) await restoreIfAbsent(source, given, options);
  const session = await openSource(from, "protect");
  const repository = placed(given, { name: nameOfSource(from), identity: session, takeOver });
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
      continuesRestore: options.restoreIfAbsent === true && session.ancestry.ancestors.length > 0,
    }),
    every: session.scrub ? every : { ...every, scrub: Number.POSITIVE_INFINITY },
    takeOver,
    heartbeats,
    onEvent,
    onCommit: from.onCommit?.bind(from),
  });
}

/** A source that is no target too, such as an open store, is there already. */
async function restoreIfAbsent(
  source: Source | Driver,
  repository: Repository,
  options: ProtectOptions,
): Promise<void> {
  if (!isDriver(source) && !("openWriter" in source)) return;
  const shared = Object.keys({ ...locationEntries, ...longCallEntries });
  await restore(repository, source as Driver | RestoreTarget, {
    ...Object.fromEntries(Object.entries(options).filter(([name]) => shared.includes(name))),
    ifAbsent: true,
    ifBackedUp: true,
  });
}

function intervalOf(options: ProtectOptions, job: keyof typeof DEFAULT_INTERVALS): number {
  const name = `${job}Every` as const;
  const given = options[name] ?? DEFAULT_INTERVALS[job];
  return given === false ? Number.POSITIVE_INFINITY : millisecondsOf(name, given);
}

function intervalsOf(options: ProtectOptions): Intervals {
  const of = (job: keyof Intervals): number => intervalOf(options, job);
  return {
    ship: Math.min(of("ship"), 86_400_000),
    incremental: of("incremental"),
    full: of("full"),
    compact: of("compact"),
    prune: hasPolicy(options) ? of("prune") : Number.POSITIVE_INFINITY,
    drill: of("drill"),
    scrub: of("scrub"),
  };
}
