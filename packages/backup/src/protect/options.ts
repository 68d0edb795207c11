import {
  checkOptions,
  flagSchema,
  type LongCallOptions,
  longCallEntries,
  StillOpenError,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { millisecondsOf } from "../duration.js";
import { keyOf } from "../location-key.js";
import { type SourceOptions, sourceEntries } from "../locations.js";
import { lockPeriodOf } from "../locks/period.js";
import type { OptionsOf } from "../options/option.js";
import { DEFAULT_INTERVALS, protectEntries } from "../options/protect.js";
import { type Policy, policyEntries } from "../options/upkeep.js";
import { checkPolicy, hasPolicy } from "../upkeep/policy.js";
import type { GuardEvent } from "./events.js";
import type { HeartParts } from "./heart.js";
import type { Intervals } from "./schedule.js";

/** A fleet's sources each take up to this share off their intervals, so that their jobs drift apart. */
const SPREAD = 0.25;
const LONGEST_OVERLAP_MS = 60_000;

/** With no rule of a `Policy`, no restore point is ever deleted. `signal` cancels the start only. */
export interface ProtectOptions
  extends OptionsOf<typeof protectEntries>,
    SourceOptions,
    LongCallOptions {
  /** Is told of every event. */
  readonly onEvent?: ((event: GuardEvent) => unknown) | undefined;
  /** With an array of sources: one that does not exist yet is protected once it does, and is no error. */
  readonly wait?: boolean | undefined;
  /** @internal The caller has done what `restoreIfAbsent` asks for, and an app may be running by now. */
  readonly hasRestored?: boolean | undefined;
}

const allEntries = {
  ...protectEntries,
  onEvent: v.optional(v.function()),
  wait: flagSchema,
  hasRestored: flagSchema,
  ...sourceEntries,
  ...longCallEntries,
};

export function checkProtectOptions(options: ProtectOptions): void {
  checkOptions("protect", allEntries, options);
  if (hasPolicy(options)) checkPolicy(options);
  if (options.keepDeleted !== undefined) millisecondsOf("keepDeleted", options.keepDeleted);
  intervalsOf(options);
  if (Number.isFinite(intervalOf(options, "heartbeat")) || options.ping === undefined) return;
  throw new StillOpenError(
    "INVALID_ARGUMENT",
    "A ping follows a heartbeat, and those are turned off.",
    {
      hint: "Leave one of the two options out.",
    },
  );
}

export function policyOf(options: ProtectOptions): Policy {
  return Object.fromEntries(
    Object.keys(policyEntries).map((rule) => [rule, options[rule as keyof Policy]]),
  );
}

export function heartOf(options: ProtectOptions): Omit<HeartParts, "say" | "tell"> {
  const { ship, compact } = intervalsOf(options);
  const everyMs = intervalOf(options, "heartbeat");
  return { everyMs, shipEveryMs: ship, ping: options.ping, mayDelete: Number.isFinite(compact) };
}

export function intervalOf(options: ProtectOptions, job: keyof typeof DEFAULT_INTERVALS): number {
  const name = `${job}Every` as const;
  const given = options[name] ?? DEFAULT_INTERVALS[job];
  return given === false ? Number.POSITIVE_INFINITY : millisecondsOf(name, given);
}

/** From 0 up to 1, and the same for a name at every start. */
export function phaseOf(name: string): number {
  return Number.parseInt(keyOf(name).slice(0, 8), 16) / 2 ** 32;
}

export function intervalsOf(options: ProtectOptions, phase = 0): Intervals {
  const of = (job: keyof typeof DEFAULT_INTERVALS): number =>
    intervalOf(options, job) * (1 - SPREAD * phase);
  const lock = lockPeriodOf(options.lockFor)?.renewEveryMs;
  return {
    ship: Math.min(intervalOf(options, "ship"), 86_400_000),
    incremental: of("incremental"),
    full: of("full"),
    // Only log whose locks have ended can be merged, and finding that takes a listing of all of it.
    compact: Math.max(of("compact"), lock ?? 0),
    prune: hasPolicy(options) ? of("prune") : Number.POSITIVE_INFINITY,
    drill: of("drill"),
    scrub: of("scrub"),
    overlap: Math.min(intervalOf(options, "heartbeat"), LONGEST_OVERLAP_MS),
    lock: (lock ?? Number.POSITIVE_INFINITY) * (1 - SPREAD * phase),
  };
}
