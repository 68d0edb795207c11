/** With no race lost for this long, nobody is in the way. */
const CONTENDED_MS = 3000;
const MAX_PLACE_MS = 500;
const MAX_UPDATERS = 16;

/**
 * The order in which busy updaters write, which each works out from the log: whoever wrote longest
 * ago goes next. The others stand back and read, which costs less than losing a race. It is only
 * advice; the race for a number still decides.
 */
export class Rota {
  /** The next to write comes first. */
  #updaters: readonly string[] = [];
  #lostAt = Number.NEGATIVE_INFINITY;
  #lastBatchAt = 0;
  #writeMs = 0;

  /** Those who were ahead of this writer have missed their place, and must race to come back. */
  sawBatchOf(updater: string): void {
    const behind = this.#updaters.slice(this.#updaters.indexOf(updater) + 1);
    this.#updaters = [...behind, updater].slice(-MAX_UPDATERS);
    this.#lastBatchAt = performance.now();
  }

  lostRace(): void {
    this.#lostAt = performance.now();
  }

  wroteIn(ms: number): void {
    this.#writeMs = this.#writeMs ? 0.75 * this.#writeMs + 0.25 * ms : ms;
  }

  /** How much longer this updater should leave the next number to those ahead of it. */
  patienceMs(updater: string): number {
    if (performance.now() - this.#lostAt > CONTENDED_MS) return 0;
    const ahead = Math.max(this.#updaters.indexOf(updater), 0);
    const placeMs = Math.min(2 * this.#writeMs, MAX_PLACE_MS);
    return this.#lastBatchAt + ahead * placeMs - performance.now();
  }
}
