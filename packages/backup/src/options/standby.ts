import * as v from "valibot";
import type { StandbyEvent } from "../standby/events.js";
import { duration, option } from "./option.js";

const OF_NEW_TARGETS = ["ifAbsent", "replace", "takeOver", "dataSets", "survivingLogs"];

export const standbyEntries = {
  /** Brings an earlier restore to the point in place, and fetches only what differs. An absent target is restored. */
  refresh: option(
    v.boolean(),
    "--refresh",
    "bring an earlier restore to the point, fetching only what differs",
    OF_NEW_TARGETS,
  ),
  /** Refreshes to the latest point again and again. The call resolves once `signal` has aborted. */
  follow: option(v.boolean(), "--follow", "keep the target current until stopped: a standby", [
    ...OF_NEW_TARGETS,
    ...["position", "at", "mark", "backup", "dryRun"],
  ]),
  /** Lets `refresh` or `follow` begin on a target that has commits which the repository lacks. Those are lost. */
  discardChanges: option(
    v.boolean(),
    "--discard-changes",
    "with --refresh or --follow: lose the target's own commits",
  ),
  /** How often an idle standby asks the repository. The default is 1s. After a commit it asks four times as often. */
  pollEvery: option(
    duration,
    "--poll-every <duration>",
    "with --follow: how often to ask while idle (default: 1s)",
  ),
  /** Hears what `follow` or `refresh` does. If it throws, the call fails. */
  onEvent: v.optional(
    v.custom<(event: StandbyEvent) => void>(
      (given) => typeof given === "function",
      "expected a function",
    ),
  ),
};
