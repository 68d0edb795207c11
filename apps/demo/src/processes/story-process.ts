import { printError } from "../output/error.js";
import { printOpening } from "../output/opening.js";
import type { Places } from "../setup/places.js";
import { Stage } from "../stage.js";
import { tellStory } from "../story.js";
import { orders } from "./parent.js";

// Nobody is reading any more, as with `| head`.
process.stdout.on("error", () => process.exit(1));

const places = await orders<Places>();
try {
  printOpening(places);
  const stage = new Stage(places);
  await Promise.race([tellStory(stage), stage.updaters.failure]);
  console.log("\nPassed: every restore equals what the updaters were told had committed.");
} catch (error) {
  printError(error);
  process.exitCode = 1;
}
// Ending is what stops any updaters and transfers. Pending output goes out first.
process.stdout.write("", () => process.stderr.write("", () => process.exit()));
