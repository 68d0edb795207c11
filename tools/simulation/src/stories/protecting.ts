import { type GuardEvent, type ProtectOptions, protect } from "@stillopen/backup";
import type { ErrorCode } from "@stillopen/core";
import { blame } from "../excuses.js";
import { MINUTE_MS } from "../model/retention.js";
import { Violation } from "../violation.js";
import { noteArchived, noteBackup } from "./backing-up.js";
import type { Site, Story } from "./story.js";

/** A task that has failed many times waits 15 minutes, and a dead leader's lease lasts one. */
const MENDS_WITHIN_MS = 20 * MINUTE_MS;
const LOOK_EVERY_MS = 5000;

export type Schedule = Pick<ProtectOptions, "incrementalEvery" | "fullEvery"> & {
  readonly maxBacklog?: number;
};

/** `protect` as a service: it is started again when it dies, and nobody calls `sync`. */
export class Protector {
  /** Of every process so far. */
  readonly events: GuardEvent[] = [];
  readonly #story: Story;
  readonly #site: Site;
  readonly #schedule: Schedule;
  readonly #expected: ErrorCode[];
  readonly #ended: Promise<void>;
  #position = (): number => -1;
  #stopping = false;
  /** Whether the store may give its log up. */
  readonly #isLimited: boolean;

  /** `expected` has the problems that protect may report, beyond those that faults explain. */
  constructor(story: Story, site: Site, schedule: Schedule = {}, ...expected: ErrorCode[]) {
    this.#expected = expected;
    this.#story = story;
    this.#site = site;
    this.#schedule = schedule;
    this.#isLimited = (schedule.maxBacklog ?? story.scene.nemesis.logRoomBytes) < Infinity;
    if (this.#isLimited) site.keepsLogFrom = undefined;
    this.#ended = this.#supervise().catch((error) => story.scene.kernel.stop(error));
  }

  /** Stops the faults, and waits for the repository to have a position. */
  async catchUp(position: number): Promise<void> {
    await this.until(`ship position ${position}`, () => this.#position() >= position);
    noteArchived(this.#story, this.#site, this.#position(), !this.#isLimited);
  }

  /** Stops the faults, and waits for protect to do something by itself. */
  async until(what: string, isDone: () => boolean): Promise<void> {
    const { kernel, nemesis } = this.#story.scene;
    nemesis.active = false;
    for (
      const deadline = kernel.now + MENDS_WITHIN_MS;
      !isDone();
      await kernel.sleep(LOOK_EVERY_MS)
    ) {
      if (kernel.now < deadline) continue;
      const problem = this.events.findLast((event) => event.type === "problem")?.error.message;
      throw new Violation(
        "mending",
        `Protect does not ${what}. Its last problem: ${problem ?? "none"}`,
      );
    }
    nemesis.active = true;
  }

  async stop(): Promise<void> {
    const { nemesis } = this.#story.scene;
    nemesis.active = false;
    this.#stopping = true;
    await this.#ended;
    nemesis.active = true;
    await this.#story.settle();
  }

  async #supervise(): Promise<void> {
    const { scene } = this.#story;
    while (!this.#stopping) {
      const ending = await this.#story.run("protect", { exposed: true }, () => this.#protect());
      if (ending && "error" in ending) scene.excuse(ending.error);
      await scene.kernel.sleep(LOOK_EVERY_MS);
    }
  }

  async #protect(): Promise<void> {
    const [story, site] = [this.#story, this.#site];
    const { scene } = story;
    const onEvent = (event: GuardEvent): void => {
      this.events.push(event);
      try {
        if (event.type === "backup") noteBackup(story, site, event);
        if (event.type === "problem") scene.excuse(event.error, ...this.#expected);
      } catch (error) {
        scene.kernel.stop(blame("protect", error));
      }
    };
    const guard = await protect(site.data, await story.openRepository(), {
      ...site.options,
      ...this.#schedule,
      shipEvery: scene.random.pick([3000, 10_000]),
      compactEvery: false,
      heartbeatEvery: false,
      onEvent,
    });
    this.#position = () => guard.position ?? -1;
    while (!this.#stopping) await scene.kernel.sleep(LOOK_EVERY_MS);
    await guard.close({ signal: new AbortController().signal });
  }
}
