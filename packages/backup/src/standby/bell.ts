import { wait } from "@stillopen/objects/internal";

/** Cuts short the pause between two looks at a source. A ring during a look is kept for the next pause. */
export class Bell {
  /** Whether its source is known to get notices. */
  hasEverRung = false;
  #ringing = new AbortController();

  ring(): void {
    this.hasEverRung = true;
    this.#ringing.abort();
  }

  /** Whether it has rung since the last answer. */
  answer(): boolean {
    const hasRung = this.#ringing.signal.aborted;
    if (hasRung) this.#ringing = new AbortController();
    return hasRung;
  }

  /** `AbortSignal.any` would leave something on the long-lived signal at each pause. */
  async wait(ms: number, signal: AbortSignal | undefined): Promise<void> {
    if (signal?.aborted) return;
    const stop = (): void => this.#ringing.abort();
    signal?.addEventListener("abort", stop);
    await wait(ms, this.#ringing.signal);
    signal?.removeEventListener("abort", stop);
  }
}
