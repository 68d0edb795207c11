import { StillOpenError } from "@stillopen/core";
import { Child, type Method, type Result } from "../child.js";
import type { Opening, Service } from "../follower/service.js";
import type { Identity } from "../state/state-file.js";

const TRIES = 3;
const RESTART_MS = 1000;

/** Keeps a follower running until it is stopped, and repeats the calls that its death cut short. */
export class Supervisor {
  readonly #opening: Opening;
  readonly #onNews: () => void;
  #identity: Identity | undefined;
  #running: { child: Child; opened: Promise<void> } | undefined;
  #startedAt = 0;
  #restart: NodeJS.Timeout | undefined;
  #stopped = false;

  /** `onNews` is called when there may be new commits, and when a follower has ended. */
  constructor(opening: Opening, identity?: Identity, onNews: () => void = () => {}) {
    this.#onNews = onNews;
    this.#identity = identity;
    this.#opening = opening;
  }

  /** From here on, a restarted follower must find the same database. */
  async identify(mayMend = false): Result<"identify"> {
    const found = await this.call("identify", mayMend);
    this.#identity = found.identity;
    return found;
  }

  async call<M extends Method>(method: M, ...parameters: Parameters<Service[M]>): Result<M> {
    for (let tries = 1; ; tries++) {
      const { child, opened } = this.#start();
      try {
        await opened;
        return await child.call(method, ...parameters);
      } catch (error) {
        const died = child.hasEnded;
        // One that could not open the database is of no use to the next call.
        await opened.catch(() => child.stop());
        if (!died || tries === TRIES) throw error;
      }
    }
  }

  /** The follower as it is now, for calls that mean nothing to its successor. */
  async current(): Promise<Child> {
    const { child, opened } = this.#start();
    await opened;
    return child;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#restart);
    await this.#running?.child.stop();
  }

  #start(): { child: Child; opened: Promise<void> } {
    if (this.#stopped) throw new StillOpenError("CLOSED", `${this.#opening.path} is closed.`);
    if (this.#running && !this.#running.child.hasEnded) return this.#running;
    clearTimeout(this.#restart);
    this.#startedAt = performance.now();
    const child = new Child(this.#opening.path, this.#opening.how, this.#onNews);
    const opened = child.call("open", { ...this.#opening, identity: this.#identity });
    opened.then(
      () => child.ended.then(() => this.#restartSoon()),
      () => child.stop(),
    );
    this.#running = { child, opened };
    return this.#running;
  }

  #restartSoon(): void {
    if (this.#stopped || !this.#running?.child.hasEnded) return;
    this.#onNews();
    const delayMs = Math.max(this.#startedAt + RESTART_MS - performance.now(), 0);
    this.#restart = setTimeout(() => this.current().catch(() => {}), delayMs);
  }
}
