import { setTimeout } from "node:timers/promises";
import { checkOptions, naturalSchema } from "@stillopen/core/internal";
import * as v from "valibot";
import { seededRandom } from "../seeded.js";
import { type FaultRule, fits } from "./fault.js";

const DEFAULT_KINDS = ["fail", "lose-reply", "delay", "break-list"] as const;
const TRANSIENT_KINDS = [...DEFAULT_KINDS, "land-late", "stall"] as const;

export interface RandomFaultOptions {
  readonly seed: number;
  /** The share of calls that get a fault. The default is 0.1. */
  readonly rate?: number | undefined;
  /** The default leaves out `land-late`, which outlives its call, and `stall`, which is slow. */
  readonly kinds?: readonly (typeof TRANSIENT_KINDS)[number][] | undefined;
  /** The longest `delay` or `land-late`. The default is 10. */
  readonly maxDelayMs?: number | undefined;
}

/** Faults that a caller must ride out. The same seed and calls give the same faults. */
export function randomFaults(options: RandomFaultOptions): FaultRule {
  checkOptions(
    "randomFaults",
    {
      seed: v.number(),
      rate: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(1))),
      kinds: v.optional(v.array(v.picklist(TRANSIENT_KINDS))),
      maxDelayMs: v.optional(naturalSchema),
    },
    options,
  );
  const { seed, rate = 0.1, kinds = DEFAULT_KINDS, maxDelayMs = 10 } = options;
  const random = seededRandom(seed);
  return ({ method }) => {
    if (random() >= rate) return undefined;
    const fitting = kinds.filter((kind) => fits(kind, method));
    const kind = fitting[Math.floor(random() * fitting.length)];
    const ms = Math.round(random() * maxDelayMs);
    if (kind === "delay") return { kind, ms };
    if (kind === "land-late") return { kind, until: setTimeout(ms) };
    return kind && { kind };
  };
}
