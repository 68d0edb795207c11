import { setImmediate } from "node:timers";
import { Agenda } from "./agenda.js";
import type { Random } from "./random.js";
import { Violation } from "./violation.js";

/** Far more than any run needs, so only a loop that makes no progress gets there. */
const MAX_STEPS = 400_000;
/** Node drains the microtasks after each immediate, and polls the system only after a batch. */
const STEPS_PER_POLL = 64;

export class Process {
  alive = true;
  pausedUntil = 0;
  /** How far its wall clock is ahead. Its steady clock is always right. */
  skewMs = 0;
  /** No fault strikes it. */
  sheltered = false;
  /** It is killed when it has been about to write, or has just written, this many times. */
  killedAfter = Infinity;
  /** What the system does when it ends, such as releasing its locks. */
  readonly onEnd: (() => void)[] = [];

  constructor(
    readonly name: string,
    readonly pid: number,
  ) {}
}

export interface Event {
  at: number;
  serial: number;
  /** Whose code it resumes. Without one it is the world's, and must settle no promise. */
  readonly process: Process | undefined;
  /** Undefined once it is cancelled. */
  run: (() => void) | undefined;
}

/** The one that is running. The platform's stand-ins read time and chance from it. */
export let kernel: Kernel;

/**
 * Runs events in order of virtual time, each with all the microtasks that follow from it. Processes
 * share no promise, so whatever runs until the next event belongs to this event's process, and
 * killing a process is no more than dropping its events.
 */
export class Kernel {
  now = 0;
  current = new Process("world", 0);
  steps = 0;
  readonly living = new Set<Process>();
  readonly #agenda = new Agenda<Event>();
  #serial = 0;
  #end: { readonly failure: unknown } | undefined;

  constructor(
    readonly random: Random,
    readonly trace: ((line: string) => void) | undefined,
  ) {
    kernel = this;
  }

  after(ms: number, process: Process | undefined, run: () => void): Event {
    const event = { at: this.now + ms, serial: this.#serial++, process, run };
    this.#agenda.add(event);
    return event;
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, this.current, resolve));
  }

  /** The process ends when `main` does. A rejection fails the run. */
  spawn(name: string, delayMs: number, main: () => Promise<void>): Process {
    const process = new Process(name, this.#serial);
    this.after(delayMs, process, () => {
      this.living.add(process);
      this.note(process, "starts");
      main().then(
        () => this.kill(process, "exits"),
        (error) => this.stop(error),
      );
    });
    return process;
  }

  kill(process: Process, how: string): void {
    if (!process.alive) return;
    this.note(process, how);
    process.alive = false;
    this.living.delete(process);
    for (const hook of process.onEnd) hook();
  }

  note(process: Process, what: string): void {
    this.trace?.(`${this.now.toFixed(3).padStart(12)} ${process.name.padEnd(12)} ${what}`);
  }

  /** Counts work that takes no event. False once the run is over. */
  tick(): boolean {
    if (++this.steps === MAX_STEPS) this.stop(this.stuck(`after ${MAX_STEPS} steps`));
    return !this.#end;
  }

  stuck(when: string): Violation {
    const names = [...this.living].map(({ name }) => name).join(", ");
    return new Violation("progress", `Still running ${when}: ${names}.`);
  }

  stop(failure?: unknown): void {
    this.#end ??= { failure };
  }

  /** Resolves at `stop`, with its failure if there was one. */
  run(): Promise<unknown> {
    return new Promise((resolve) => {
      const step = (): void => this.#step();
      const batch = (): void => {
        for (let count = 0; count < STEPS_PER_POLL; count++) setImmediate(step);
        setImmediate(() => (this.#end ? resolve(this.#end.failure) : batch()));
      };
      batch();
    });
  }

  /** Runs the world's events, up to and including the next one of a process. */
  #step(): void {
    while (!this.#end) {
      const event = this.#agenda.take();
      if (!event) break;
      const { process, run } = event;
      if (!run || process?.alive === false) continue;
      this.now = event.at;
      if (process && process.pausedUntil > this.now) {
        event.at = process.pausedUntil;
        event.serial = this.#serial++;
        this.#agenda.add(event);
        continue;
      }
      this.tick();
      if (process) this.current = process;
      try {
        run();
      } catch (error) {
        this.stop(error);
      }
      if (process) return;
    }
    if (!this.#end) this.stop(this.stuck("with nothing to wait for"));
  }
}
