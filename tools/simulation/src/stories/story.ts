import { openRepository, type Repository } from "@stillopen/backup";
import { type Driver, isStillOpenError, StillOpenError } from "@stillopen/core";
import { blame } from "../excuses.js";
import type { Process } from "../kernel.js";
import { type Dates, Holdings } from "../model/holdings.js";
import type { Timeline } from "../model/timeline.js";
import type { Spell } from "../model/wrong-clocks.js";
import { EPOCH_MS } from "../platform/globals.js";
import type { Scene, StorePlaces } from "../scene.js";
import { Violation } from "../violation.js";
import { LONGEST_FAULT_MS } from "../world/nemesis.js";

/** A store in a story. */
export interface Site extends StorePlaces {
  timeline: Timeline;
  /** The store has promised the repository its log from here on. */
  keepsLogFrom?: number | undefined;
}

/** What a process is, and may do. */
export interface Role {
  /** Faults strike it. */
  readonly exposed?: boolean;
  /** It may write nothing to the repository. */
  readonly looks?: boolean;
  /** It may delete from the repository. */
  readonly tidies?: boolean;
  /** Its first attempt is killed within about this many writes. */
  readonly killedWithin?: number | undefined;
}

/** Undefined if the process was killed. */
export type Ending<T> = { readonly value: T } | { readonly error: unknown } | undefined;

const EXPOSED_ATTEMPTS = 3;

/**
 * What one story knows, and the running of its programs. The story itself is a sheltered process
 * that only starts others and waits for them.
 */
export class Story {
  readonly timelines = new Map<string, Timeline>();
  /** The timelines that a restore may take unasked. Two are a conflict. */
  current: Timeline[] = [];
  /** As of the last listing. */
  holdings = new Holdings();
  /** Stretches that the next listing has to show unbroken. */
  readonly owed: { timeline: Timeline; first: number; last: number }[] = [];
  /** By backup id. */
  readonly dates = new Map<string, Dates>();
  readonly reported = new Set<string>();
  readonly spells: Spell[] = [];
  /** Objects in the repository that somebody else put there. */
  readonly strays = new Set<string>();
  /** While true, the repository answers no request. */
  away = false;
  readonly #lookers = new Set<Process>();
  readonly #repository: Driver;
  #skewMs = 0;

  constructor(readonly scene: Scene) {
    const { kernel } = scene;
    const checkMayWrite = (name: string): void => {
      if (this.#lookers.has(kernel.current))
        kernel.stop(
          new Violation("looking", `${kernel.current.name} wrote to the repository: ${name}.`),
        );
    };
    scene.repositoryWatcher = {
      create: (name) => {
        checkMayWrite(name);
        this.#date(name);
      },
      delete: (process, name) => {
        checkMayWrite(name);
        if (this.strays.has(name))
          kernel.stop(
            new Violation("write-once", `${process.name} deleted ${name}, which is not ours.`),
          );
      },
    };
    this.#repository = unlessAway(scene, () => this.away);
  }

  /** The true time. */
  get now(): number {
    return Math.floor(EPOCH_MS + this.scene.kernel.now);
  }

  get skewMs(): number {
    return this.#skewMs;
  }

  /** Sets the clock of every process that is running, or starts later. */
  set skewMs(ms: number) {
    const { kernel, nemesis } = this.scene;
    this.#skewMs = ms;
    for (const process of kernel.living) process.skewMs = ms;
    nemesis.note("clock jump", kernel.current);
  }

  openRepository(): Promise<Repository> {
    return openRepository(this.#repository, this.scene.secrecy);
  }

  /** Runs a program in a process of its own, until it ends or is killed. */
  run<T>(name: string, role: Role, program: () => Promise<T>): Promise<Ending<T>> {
    const { kernel, random, mayDelete } = this.scene;
    const waiter = kernel.current;
    let ending: Ending<T>;
    const process = kernel.spawn(name, 1, async () => {
      process.skewMs = this.#skewMs;
      ending = await program().then(
        (value) => ({ value }),
        (error) => ({ error }),
      );
    });
    process.sheltered = !role.exposed;
    if (role.killedWithin) process.killedAfter = random.integer(1, 2 * role.killedWithin);
    if (role.looks) this.#lookers.add(process);
    if (role.tidies) mayDelete.add(process);
    return new Promise((resolve) =>
      process.onEnd.push(() => kernel.after(0, waiter, () => resolve(ending))),
    );
  }

  /** Runs a program that may not fail, and that no fault strikes. */
  async calmly<T>(name: string, program: () => Promise<T>, role: Role = {}): Promise<T> {
    const ending = await this.run(name, role, program);
    if (ending && "value" in ending) return ending.value;
    throw blame(name, ending?.error);
  }

  /** Runs a program under faults until it succeeds. It may fail only in an attempt that a fault struck. */
  async persist<T>(
    name: string,
    role: Role,
    program: () => Promise<T>,
    onFailure?: () => Promise<void>,
  ): Promise<T> {
    const { nemesis } = this.scene;
    for (let attempt = 1; ; attempt++) {
      const struck = nemesis.struck;
      const killedWithin = attempt === 1 ? role.killedWithin : undefined;
      const exposed = attempt <= EXPOSED_ATTEMPTS;
      const ending = await this.run(name, { ...role, exposed, killedWithin }, program);
      if (ending && "error" in ending) {
        if (nemesis.struck === struck) throw blame(name, ending.error);
        this.scene.excuse(ending.error);
      }
      if (nemesis.struck > struck) await this.settle();
      if (ending && "value" in ending) return ending.value;
      await onFailure?.();
    }
  }

  /** Runs a call that has to be refused with this code. */
  async refused(
    name: string,
    code: StillOpenError["code"],
    call: () => Promise<unknown>,
    role: Role = {},
  ): Promise<void> {
    const ending = await this.run(name, role, call);
    if (!ending || "value" in ending)
      throw new Violation("timelines", `${name} went ahead, and should have met ${code}.`);
    if (!isStillOpenError(ending.error, code)) throw blame(name, ending.error);
  }

  /** Waits until every late write has landed, and every dead process's lease has lapsed. */
  settle(): Promise<void> {
    return this.scene.kernel.sleep(2 * LONGEST_FAULT_MS);
  }

  /** A backup's control record comes just after it starts, and its manifest after its end. */
  #date(name: string): void {
    const [, id] = /^(?:copies\/|backups\/\w+\/\d+-)(\w+)(?:\/control)?$/.exec(name) ?? [];
    if (!id) return;
    const began = this.dates.get(id)?.began ?? this.now - 2 * LONGEST_FAULT_MS;
    const misdated = this.#skewMs !== 0 || this.spells.some(({ to }) => to >= began);
    this.dates.set(id, { began, ended: this.now, misdated });
  }
}

/** The scene's repository, behind a connection that can be down. */
function unlessAway({ repository, kernel }: Scene, isAway: () => boolean): Driver {
  const { objects } = repository;
  const reach = async (): Promise<Driver["objects"]> => {
    if (!isAway()) return objects;
    await kernel.sleep(1);
    throw new StillOpenError("UNAVAILABLE", "The repository is away.");
  };
  return {
    ...repository,
    objects: {
      create: async (...request) => (await reach()).create(...request),
      read: async (...request) => (await reach()).read(...request),
      stat: async (...request) => (await reach()).stat(...request),
      delete: async (...request) => (await reach()).delete(...request),
      async *list(...request) {
        yield* (await reach()).list(...request);
      },
    },
  };
}
