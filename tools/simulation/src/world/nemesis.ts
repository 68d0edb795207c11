import type { Kernel, Process } from "../kernel.js";
import type { Random } from "../random.js";

/** The odds at each chance of it, for a seed that has this kind of fault at its usual rate. */
const ODDS = {
  kill: 0.002,
  "power cut": 0.001,
  pause: 0.004,
  "clock jump": 0.002,
  "failed sync": 0.05,
  "full disk": 0.004,
  "disk error": 0.004,
  "refused request": 0.01,
  outage: 0.001,
  "lost reply": 0.02,
  "late write": 0.02,
};
export type Fault = keyof typeof ODDS;
export const FAULTS = Object.keys(ODDS) as Fault[];

/** A read changes nothing, so the moments around it are less interesting. */
const READ_WEIGHT = 0.15;
const ANSWER_WEIGHT = 150;
export const LONGEST_FAULT_MS = 100_000;

/** What a power cut can take something from. */
export interface Volatile {
  hasUnsynced?(): boolean;
  cutPower(): void;
}

/** Decides every fault. Each seed has its own mix: with all kinds at once, some hide others. */
export class Nemesis {
  /** While false, nothing new goes wrong. */
  active = true;
  /** The room that a disk reports for its log. A write past it still succeeds. */
  logRoomBytes = Infinity;
  /** How many faults there have been. */
  struck = 0;
  readonly counts = new Map<Fault, number>();
  readonly odds: Partial<Record<Fault, number>> = {};
  readonly volatile: Volatile[] = [];
  readonly #kernel: Kernel;
  readonly #random: Random;

  constructor(kernel: Kernel, faults: readonly Fault[]) {
    this.#kernel = kernel;
    this.#random = kernel.random;
    for (const fault of faults)
      if (this.#random.chance(0.55)) this.odds[fault] = ODDS[fault] * this.#random.spread(0.4, 3);
  }

  strikes(fault: Fault, process: Process, weight = 1): boolean {
    const odds = this.odds[fault];
    if (!odds || !this.active || process.sheltered) return false;
    if (!this.#random.chance(odds * weight)) return false;
    this.note(fault, process);
    return true;
  }

  /** Counts a fault, whether chance or a story decided it. */
  note(fault: Fault, process: Process): void {
    this.counts.set(fault, (this.counts.get(fault) ?? 0) + 1);
    this.struck++;
    this.#kernel.note(process, `FAULT ${fault}`);
  }

  kill(process: Process): void {
    this.note("kill", process);
    this.#kernel.kill(process, "is killed");
  }

  hasStruck(...faults: Fault[]): boolean {
    return faults.some((fault) => this.counts.has(fault));
  }

  /** From a moment to longer than any lease, timeout or grace period. */
  durationMs(): number {
    return this.#random.spread(this.#random.pick([5, 1000, 20_000]), LONGEST_FAULT_MS);
  }

  /** What may befall a process just before or after a call on a driver. */
  visit(process: Process, writes: boolean, weight = 1): void {
    if (!this.active || !process.alive || !(writes || this.#random.chance(READ_WEIGHT))) return;
    if (writes && --process.killedAfter <= 0) this.kill(process);
    else if (this.strikes("kill", process, weight)) this.#kernel.kill(process, "is killed");
    else if (this.strikes("power cut", process, weight)) this.cutPower();
    else if (this.strikes("pause", process, weight))
      process.pausedUntil = Math.max(process.pausedUntil, this.#kernel.now + this.durationMs());
    else if (this.strikes("clock jump", process))
      process.skewMs = this.#random.pick([-1, 1]) * this.#random.spread(1000, 3 * 86_400_000);
  }

  /** The worst moment for a power cut: a user has just been told something, and not all is synced. */
  afterAnswer(process: Process): void {
    const exposed = this.volatile.some((each) => each.hasUnsynced?.());
    if (exposed && this.strikes("power cut", process, ANSWER_WEIGHT)) this.cutPower();
  }

  cutPower(): void {
    for (const process of [...this.#kernel.living])
      if (!process.sheltered) this.#kernel.kill(process, "loses power");
    for (const each of this.volatile) each.cutPower();
  }
}
