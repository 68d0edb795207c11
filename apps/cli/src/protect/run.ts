import { once } from "node:events";
import { setFlagsFromString } from "node:v8";
import {
  type Fleet,
  type GivenSource,
  type Guard,
  type GuardEvent,
  protect,
  type Repository,
} from "@stillopen/backup";
import type { OptionsOf, protectEntries } from "@stillopen/backup/internal/options";
import type { Source } from "@stillopen/core";
import type { Address } from "../arguments/address.js";
import type { Context } from "../context.js";
import { log, logEvent } from "./log.js";
import type { Metrics } from "./metrics.js";
import { patiently } from "./start.js";

export interface ProtectFlags extends OptionsOf<typeof protectEntries> {
  readonly wait?: boolean;
  readonly metrics?: Address;
  readonly stopTimeout?: number;
}

/** A repository, with the passphrase and the settings that are its own. */
export interface Destination {
  readonly context: Context;
  readonly repo: string;
  readonly flags: ProtectFlags;
}

/** A position is one up to which the repository has every commit. It is undefined if the source never appeared. */
export type Stopped = { readonly repository: string } & (
  | { readonly store: string; readonly position: number | undefined }
  | { readonly sources: readonly { source: string; position: number | undefined }[] }
);

/** What a supervisor wants of one run. */
export interface Oversight {
  /** Once the app runs, a source that cannot be protected must not stop the others. */
  hasAppStarted(): boolean;
  onFollowing(): void;
  /** One more source is being followed. */
  onProgress(): void;
}

interface Parts extends Destination {
  readonly given: readonly GivenSource[];
  /** Set where there is one plain source, and one repository. */
  readonly alone: Source | undefined;
  readonly location: string;
  /** What tells its events and metrics from those of other repositories, if there are any. */
  readonly label: { readonly repository?: string };
  readonly metrics: Metrics | undefined;
  readonly stop: AbortSignal;
}

/** The sources and one repository, from the command's start until `stop`. */
export class Protection {
  readonly parts: Parts;
  readonly #stopped: Promise<unknown>;
  /** A request to stop cancels nothing, since the tail has yet to be shipped. Running out of time does. */
  readonly #deadline = new AbortController();

  private constructor(parts: Parts) {
    const { stop, flags, label } = parts;
    this.parts = parts;
    this.#stopped = stop.aborted ? Promise.resolve() : once(stop, "abort");
    void this.#stopped.then(() => {
      log("info", "stopping", label);
      if (flags.stopTimeout !== undefined)
        setTimeout(() => this.#deadline.abort(), flags.stopTimeout);
    });
  }

  static async openEach(
    given: readonly GivenSource[],
    destinations: readonly Destination[],
    stop: AbortSignal,
  ): Promise<Protection[]> {
    const [source] = given;
    const isAlone = given.length === 1 && destinations.length === 1;
    const alone = isAlone && source && "openSession" in source ? source : undefined;
    // By default V8 lets its heap grow to several times what a thousand guards hold, and gives little of it back.
    if (!alone) {
      setFlagsFromString("--semi-space-growth-factor=1");
      setFlagsFromString("--heap-growing-percent=20");
    }
    const locations = await Promise.all(
      destinations.map(
        async ({ context, repo }) => (await context.locations.driver(repo)).location,
      ),
    );
    const address = destinations[0]?.flags.metrics;
    const metrics =
      address &&
      (await startMetrics(address, alone && { source: alone, repository: locations[0] as string }));
    return destinations.map((destination, index) => {
      const location = locations[index] as string;
      const label = destinations.length > 1 ? { repository: location } : {};
      return new Protection({ ...destination, given, alone, location, label, metrics, stop });
    });
  }

  /** Protects until it is stopped, then ships what is left. After it throws, it can be run again. */
  async run(oversight?: Oversight): Promise<Stopped> {
    const { context, repo, flags, given, alone, location, label, metrics, stop } = this.parts;
    const { wait: asked = false, metrics: _, stopTimeout, ...settings } = flags;
    // An app may be about to make its store.
    const wait = asked || oversight !== undefined;
    const { signal } = this.#deadline;
    const patience = {
      forSource: wait,
      stop,
      deadline: stopTimeout === undefined ? stop : signal,
      onOutage: () => metrics?.countProblem("start", label),
    };
    let onGone: (error: unknown) => void;
    const gone = new Promise<never>((_, reject) => (onGone = reject));
    gone.catch(() => {});
    const onEvent = (event: GuardEvent): void => {
      // Only a new start can open the store that has taken its place. A fleet makes that itself.
      if (alone && event.type === "problem" && event.error.code === "STORE_NOT_FOUND")
        onGone(event.error);
      if (!alone && event.type === "added") oversight?.onProgress();
      // A line for each of a thousand would bury the rest.
      if (alone || event.type !== "lead") logEvent(event, label);
      metrics?.count(event, label);
    };

    // A fleet follows its sources through an outage, so it must not wait for the repository first.
    const lazy = !alone && !context.passphrases.canAsk;
    await using repository = await patiently(
      () => context.repository(repo, { creates: true, signal, lazy }),
      patience,
    );
    const options = { ...settings, hasRestored: true, onEvent, signal };
    const start = (from: Repository): Promise<Guard | Fleet> =>
      alone ? protect(alone, from, options) : protect(given, from, { ...options, wait });
    const guard = repository && (await patiently(() => start(repository), patience));
    const names = { ...(alone && { store: alone.location }), repository: location };
    if (!guard) return { ...names, store: names.store as string, position: undefined };
    const fleet = "sources" in guard ? guard : undefined;
    if (fleet) metrics?.watch(fleet, label);
    log("info", "started", names);
    guard.following.then(oversight?.onFollowing, () => {});
    try {
      const reached = (): object =>
        "sources" in guard ? { sources: guard.sources.length } : { position: guard.position };
      const ready = guard.ready.then(
        () => log("info", "ready", { ...label, ...reached() }),
        (error) => {
          if (!fleet || !oversight?.hasAppStarted()) throw error;
        },
      );
      await Promise.race([this.#stopped, gone, ready.then(() => this.#stopped)]);
    } catch (error) {
      // No retry would mend it, and there is no backup to ship onto, or no store to ship from.
      await guard.close({ signal: AbortSignal.abort() }).catch(() => {});
      throw error;
    }
    await guard.close(stopTimeout === undefined ? {} : { signal });
    return "sources" in guard
      ? {
          ...names,
          sources: guard.sources.map(({ name, position }) => ({ source: name, position })),
        }
      : { ...names, store: names.store as string, position: guard.position };
  }
}

/** Waits until all have ended. The first failure stops the rest, which ship their tails, and is then thrown. */
export async function allStopped(
  runs: readonly Promise<Stopped>[],
  stop: AbortController,
): Promise<Stopped[]> {
  try {
    return await Promise.all(runs);
  } catch (error) {
    if (runs.length > 1) stop.abort();
    await Promise.allSettled(runs);
    throw error;
  }
}

async function startMetrics(
  address: Address,
  ...given: ConstructorParameters<typeof Metrics>
): Promise<Metrics> {
  const [{ Metrics }, { serveMetrics }] = await Promise.all([
    import("./metrics.js"),
    import("./metrics-server.js"),
  ]);
  const metrics = new Metrics(...given);
  log("info", "metrics", { url: await serveMetrics(metrics, address) });
  return metrics;
}
