import { isStillOpenError, StillOpenError } from "@stillopen/core";
import { type Vault, wait } from "@stillopen/objects/internal";
import { type Heartbeat, sweepHeartbeats, writeHeartbeat } from "../repository/heartbeat.js";
import { hasAlert } from "../repository/notices.js";
import { MAX_LAG_MS } from "../status/repository-status.js";
import type { GuardEvent } from "./events.js";

/** Old heartbeats are deleted this many at a time. */
const DELETED_TOGETHER = 30;
const LONGEST_PAUSE_MS = 86_400_000;
/** An alert is written after its backup, by which time the heartbeat that it answers may not be the last. */
const ALERTS_AWAITED = 2;
const PING_TIMEOUT_MS = 10_000;
/** The last heartbeat only saves a reader some doubt, so it never holds up a stop for long. */
const LAST_TIMEOUT_MS = 3000;

export interface Said extends Pick<Heartbeat, "sources" | "unprotected"> {
  /** The repository's top. */
  readonly vault: Vault;
}

export interface HeartParts {
  readonly everyMs: number;
  readonly shipEveryMs: number;
  readonly ping: string | undefined;
  readonly mayDelete: boolean;
  /** Comes before each heartbeat. */
  readonly prepare?: () => Promise<void>;
  /** Called when a restored copy has been backed up in the place of one of the sources. */
  readonly onAlert?: (() => void) | undefined;
  /** Undefined while another process speaks for the sources, or the repository has no backup of any. */
  readonly say: () => Said | undefined;
  readonly tell: (event: GuardEvent) => void;
}

/** Writes heartbeats, beside all other work: a long backup must not look like a death. */
export class Heart {
  readonly #parts: HeartParts;
  readonly #stop = new AbortController();
  readonly #written: string[] = [];
  /** The last few heartbeats, which may yet be answered by an alert. */
  #unanswered: Heartbeat[] = [];
  #loop: Promise<void> | undefined;
  #pause = new AbortController();
  #mayDelete: boolean;
  #hasSwept = false;
  #isFailing = false;

  constructor(parts: HeartParts) {
    this.#parts = parts;
    this.#mayDelete = parts.mayDelete;
  }

  /** Starts once there is something to say. */
  startIfReady(): void {
    if (!this.#loop && Number.isFinite(this.#parts.everyMs) && this.#parts.say())
      this.#loop = this.#run();
  }

  /** Cuts the pause before the next heartbeat short. */
  beatSoon(): void {
    if (this.#loop) this.#pause.abort();
    else if (!this.#stop.signal.aborted) this.startIfReady();
  }

  /** Once all is shipped, a last heartbeat with `last` says that this was no death. */
  async stop(last: Said | undefined): Promise<void> {
    this.#stop.abort();
    this.#pause.abort();
    await this.#loop;
    if (last && Number.isFinite(this.#parts.everyMs))
      await this.#write(last, true, AbortSignal.timeout(LAST_TIMEOUT_MS)).catch(() => {});
  }

  async #run(): Promise<void> {
    const { everyMs, ping, prepare, say, tell } = this.#parts;
    for (
      const { signal } = this.#stop;
      !signal.aborted;
      await wait(Math.min(everyMs, LONGEST_PAUSE_MS), this.#pause.signal)
    ) {
      this.#pause = new AbortController();
      try {
        await prepare?.();
        const said = say();
        if (!said) continue;
        const heartbeat = await this.#write(said, false, signal);
        await this.#heedAlerts(said.vault.withSignal(signal), heartbeat);
        await this.#tidy(said.vault.withSignal(signal));
        if (ping && this.#isHealthy(said)) await get(ping, signal);
        if (this.#isFailing) tell({ type: "recovered", task: "heartbeat" });
        this.#isFailing = false;
      } catch (error) {
        if (signal.aborted || !isStillOpenError(error)) continue;
        this.#isFailing = true;
        tell({ type: "problem", task: "heartbeat", error });
      }
    }
  }

  #isHealthy({ sources, unprotected }: Said): boolean {
    const lateBefore = Date.now() - MAX_LAG_MS.protected - this.#parts.shipEveryMs;
    return (
      !unprotected &&
      sources.every(
        ({ failing, currentAt }) => currentAt >= lateBefore && Object.keys(failing).length === 0,
      )
    );
  }

  async #write({ vault, ...said }: Said, isLast: boolean, signal: AbortSignal): Promise<Heartbeat> {
    const { everyMs, shipEveryMs } = this.#parts;
    const heartbeat = { time: Date.now(), everyMs, shipEveryMs, isLast, ...said };
    const name = await writeHeartbeat(vault.withSignal(signal), heartbeat);
    if (this.#mayDelete) this.#written.push(name);
    return heartbeat;
  }

  async #heedAlerts({ objects }: Vault, newest: Heartbeat): Promise<void> {
    const { onAlert } = this.#parts;
    if (!onAlert) return;
    const earlier = this.#unanswered;
    this.#unanswered = [...earlier, newest].slice(-ALERTS_AWAITED);
    const found = await Promise.all(earlier.map((each) => hasAlert(objects, each)));
    if (found.includes(true)) onAlert();
  }

  /** Only its first tidying lists, for what earlier processes have left. */
  async #tidy({ objects }: Vault): Promise<void> {
    if (this.#written.length <= DELETED_TOGETHER) return;
    try {
      await objects.delete(this.#written.splice(0, DELETED_TOGETHER));
      if (!this.#hasSwept) await sweepHeartbeats(objects);
      this.#hasSwept = true;
    } catch (error) {
      if (!isStillOpenError(error, "ACCESS_DENIED")) throw error;
      this.#mayDelete = false;
    }
  }
}

/** The URL is a secret, so no message has it. */
async function get(url: string, stop: AbortSignal): Promise<void> {
  const signal = AbortSignal.any([stop, AbortSignal.timeout(PING_TIMEOUT_MS)]);
  const reply = await fetch(url, { signal }).catch(() => {});
  await reply?.body?.cancel().catch(() => {});
  if (reply?.ok) return;
  const how = reply ? `answered with status ${reply.status}` : "did not answer";
  throw new StillOpenError("UNAVAILABLE", `The monitor at the ping URL ${how}.`, {
    hint: "Check the URL. Protection itself goes on.",
  });
}
