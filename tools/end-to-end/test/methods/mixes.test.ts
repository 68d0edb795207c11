import { onTestFailed, test } from "vitest";
import { Mix } from "./mix.js";
import { placesOf, World } from "./world.js";

/** For a longer search, set MIX_SEEDS to a larger number. */
const SEEDS = Number(process.env.MIX_SEEDS ?? 4);
const cases = Array.from({ length: SEEDS }, (_, seed) => [seed % 4 ? "memory" : "folder", seed]);

test.each(cases)("a random mix of methods on a store in %s, seed %i", async (kind, seed) => {
  const mix = new Mix(await World.open(placesOf(kind)), seed);
  onTestFailed(() => console.error(mix.steps.join("\n")));
  await mix.run(kind === "folder" ? 30 : 50);
});
