import type { Repository, RestoreOptions, StandbyEvent } from "@stillopen/backup";
import type { Context } from "../context.js";
import { failureOf } from "../failure.js";
import { errorOf } from "../output/print.js";
import { log } from "../protect/log.js";
import { patiently } from "../protect/start.js";

/** A standby that starts in an outage waits for it to end. */
export async function repositoryToFollow(context: Context, location: string): Promise<Repository> {
  const patience = { forSource: false, stop: context.signal, deadline: context.signal };
  return (await patiently(() => context.repository(location), patience)) as Repository;
}

/** A standby is a service, so it logs as `protect` does, and shows no progress. */
export function followingCall({ signal }: Context): Pick<RestoreOptions, "signal" | "onEvent"> {
  return { signal, onEvent: logEvent };
}

function logEvent(event: StandbyEvent): void {
  if (event.type === "problem") {
    log("error", "problem", { source: event.source, error: errorOf(failureOf(event.error)) });
  } else if (event.type === "applied") {
    const { type, time, ...fields } = event;
    log("info", type, { ...fields, lagMs: Math.max(Date.now() - time, 0) });
  } else {
    const { type, ...fields } = event;
    log(type === "warning" ? "warn" : "info", type, fields);
  }
}
