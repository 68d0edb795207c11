import { SIZES } from "@stillopen/core/internal";
import { startCrowd } from "./crowd.js";
import { blame } from "./excuses.js";
import { Kernel } from "./kernel.js";
import { turnKnobs } from "./knobs.js";
import { familyOf, layoutOf } from "./layouts.js";
import { Random } from "./random.js";
import { Scene } from "./scene.js";
import { STORY_FAULTS, startStory } from "./stories/plot.js";
import type { Violation } from "./violation.js";
import { FAULTS } from "./world/nemesis.js";

const FAMILIES = {
  crowd: { faults: FAULTS, start: startCrowd },
  story: { faults: STORY_FAULTS, start: startStory },
};

export interface Result {
  readonly violation: Violation | undefined;
  /** The faults that struck, and the work that succeeded. */
  readonly counts: ReadonlyMap<string, number>;
}

/** Runs one seed to its end, or to the first broken promise. */
export async function simulate(seed: number, trace?: (line: string) => void): Promise<Result> {
  const kernel = new Kernel(new Random(seed), trace);
  const knobs = turnKnobs(SIZES, kernel.random);
  const [layout, family] = [layoutOf(seed), familyOf(seed)];
  const scene = new Scene(kernel, layout, FAMILIES[family].faults);
  const { nemesis, tempoMs, secrecy } = scene;
  trace?.(JSON.stringify({ layout, family, tempoMs, secrecy, odds: nemesis.odds, knobs }));
  FAMILIES[family].start(scene);

  const crash = (error: unknown): void => kernel.stop(error);
  process.on("unhandledRejection", crash).on("uncaughtException", crash);
  const failure = await kernel.run();
  process.off("unhandledRejection", crash).off("uncaughtException", crash);
  return {
    violation: failure === undefined ? undefined : blame(kernel.current.name, failure),
    counts: new Map([...nemesis.counts, ...scene.done, ["step", kernel.steps]]),
  };
}
