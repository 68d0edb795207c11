import { once } from "node:events";
import { type GuardEvent, protect } from "@stillopen/backup";
import type { OptionsOf, protectEntries } from "@stillopen/backup/internal/options";
import type { Source } from "@stillopen/core";
import type { Address } from "../arguments/address.js";
import type { StoreFlags } from "../arguments/store-flags.js";
import type { Context } from "../context.js";
import type { SqliteFlags } from "../locations/plugin.js";
import { log, logEvent } from "./log.js";
import type { Metrics } from "./metrics.js";
import { patiently } from "./start.js";

export interface ProtectFlags extends OptionsOf<typeof protectEntries>, StoreFlags, SqliteFlags {
  readonly wait?: boolean;
  readonly metrics?: Address;
  readonly stopTimeout?: number;
}

export interface Stopped {
  readonly store: string;
  readonly repository: string;
  /** The repository has every commit up to here. Undefined if the source never appeared. */
  readonly position: number | undefined;
}

/** Protects until the command is cancelled, then ships what is left or throws. */
export async function protectUntilStopped(
  context: Context,
  store: string,
  repo: string,
  flags: ProtectFlags,
): Promise<Stopped> {
  const { logs, moved, enableWal, wait, metrics: address, stopTimeout, ...settings } = flags;
  const stop = context.signal;
  const stopped: Promise<unknown> = stop.aborted ? Promise.resolve() : once(stop, "abort");
  // A request to stop cancels nothing, since the tail has yet to be shipped. Running out of time does.
  const deadline = new AbortController();
  const { signal } = deadline;
  void stopped.then(() => {
    log("info", "stopping");
    if (stopTimeout !== undefined) setTimeout(() => deadline.abort(), stopTimeout);
  });

  const { location } = await context.locations.driver(repo);
  const source = await context.source(store, { logs, moved, enableWal });
  const names = { store: source.location, repository: location };
  const metrics = address && (await startMetrics(source, location, address));
  const patience = {
    forSource: wait ?? false,
    stop,
    deadline: stopTimeout === undefined ? stop : signal,
    onOutage: () => metrics?.countProblem("start"),
  };
  let onGone: (error: unknown) => void;
  const gone = new Promise<never>((_, reject) => (onGone = reject));
  gone.catch(() => {});
  const onEvent = (event: GuardEvent): void => {
    // Only a new start can open the store that has taken its place.
    if (event.type === "problem" && event.error.code === "STORE_NOT_FOUND") onGone(event.error);
    logEvent(event);
    metrics?.count(event);
  };

  await using repository = await patiently(
    () => context.repository(repo, { creates: true, signal }),
    patience,
  );
  const options = { ...settings, onEvent, signal };
  const guard =
    repository && (await patiently(() => protect(source, repository, options), patience));
  if (!guard) return { ...names, position: undefined };
  log("info", "started", names);
  try {
    const ready = guard.ready.then(() => log("info", "ready", { position: guard.position }));
    await Promise.race([stopped, gone, ready.then(() => stopped)]);
  } catch (error) {
    // No retry would mend it, and there is no backup to ship onto, or no store to ship from.
    await guard.close({ signal: AbortSignal.abort() }).catch(() => {});
    throw error;
  }
  await guard.close(stopTimeout === undefined ? {} : { signal });
  return { ...names, position: guard.position };
}

async function startMetrics(
  source: Source,
  repository: string,
  address: Address,
): Promise<Metrics> {
  const [{ Metrics }, { serveMetrics }] = await Promise.all([
    import("./metrics.js"),
    import("./metrics-server.js"),
  ]);
  const metrics = new Metrics(source, repository);
  log("info", "metrics", { url: await serveMetrics(metrics, address) });
  return metrics;
}
