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

interface Parts {
  readonly context: Context;
  readonly repo: string;
  readonly flags: ProtectFlags;
  readonly source: Source;
  readonly names: Omit<Stopped, "position">;
  readonly metrics: Metrics | undefined;
  readonly stop: AbortSignal;
}

/** One source and one repository, from the command's start until `stop`. */
export class Protection {
  readonly source: Source;
  readonly #parts: Parts;
  readonly #stopped: Promise<unknown>;
  /** A request to stop cancels nothing, since the tail has yet to be shipped. Running out of time does. */
  readonly #deadline = new AbortController();

  private constructor(parts: Parts) {
    const { source, stop, flags } = parts;
    this.source = source;
    this.#parts = parts;
    this.#stopped = stop.aborted ? Promise.resolve() : once(stop, "abort");
    void this.#stopped.then(() => {
      log("info", "stopping");
      if (flags.stopTimeout !== undefined)
        setTimeout(() => this.#deadline.abort(), flags.stopTimeout);
    });
  }

  static async open(
    context: Context,
    [store, repo]: readonly [string, string],
    flags: ProtectFlags,
    stop: AbortSignal,
  ): Promise<Protection> {
    const { logs, moved, enableWal, metrics: address } = flags;
    const { location } = await context.locations.driver(repo);
    const source = await context.source(store, { logs, moved, enableWal });
    const names = { store: source.location, repository: location };
    const metrics = address && (await startMetrics(source, location, address));
    return new Protection({ context, repo, flags, source, names, metrics, stop });
  }

  /** Protects until it is stopped, then ships what is left. After it throws, it can be run again. */
  async run(overrides: ProtectFlags = {}, onFollowing?: () => void): Promise<Stopped> {
    const { context, repo, flags, source, names, metrics, stop } = this.#parts;
    const {
      logs,
      moved,
      enableWal,
      wait,
      metrics: _,
      stopTimeout,
      ...settings
    } = { ...flags, ...overrides };
    const { signal } = this.#deadline;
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
    guard.following.then(onFollowing, () => {});
    try {
      const ready = guard.ready.then(() => log("info", "ready", { position: guard.position }));
      await Promise.race([this.#stopped, gone, ready.then(() => this.#stopped)]);
    } catch (error) {
      // No retry would mend it, and there is no backup to ship onto, or no store to ship from.
      await guard.close({ signal: AbortSignal.abort() }).catch(() => {});
      throw error;
    }
    await guard.close(stopTimeout === undefined ? {} : { signal });
    return { ...names, position: guard.position };
  }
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
