/** A callback may be waiting for something that one behind it holds, so no turn lasts for ever. */
const LONGEST_TURN_MS = 1500;

/** Transactions that lost on one record go again one at a time, or all but one would lose again. */
export class Lines {
  /** For each contended record, the end of its last transaction's turn. */
  readonly #ends = new Map<string, Promise<void>>();

  /** Waits for a turn, or for the signal. Returns a function that ends the turn. */
  async join(name: string, signal: AbortSignal | undefined): Promise<() => void> {
    const ahead = this.#ends.get(name);
    let timer: NodeJS.Timeout | undefined;
    let leave = (): void => {};
    const left = new Promise<void>((resolve) => {
      leave = resolve;
    });
    const end: Promise<void> = Promise.all([ahead, left]).then(() => {
      clearTimeout(timer);
      if (this.#ends.get(name) === end) this.#ends.delete(name);
    });
    this.#ends.set(name, end);
    if (ahead && !signal?.aborted) {
      signal?.addEventListener("abort", leave);
      await Promise.race([ahead, left]);
      signal?.removeEventListener("abort", leave);
    }
    timer = setTimeout(leave, LONGEST_TURN_MS);
    return leave;
  }
}
