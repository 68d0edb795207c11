// The story runs in a process of its own. However it ends, this one is left to clean up after it.
import { constants } from "node:os";
import { printError } from "./output/error.js";
import { runStoryProcess } from "./processes/run-story.js";
import { CleanUp } from "./setup/clean-up.js";
import { parseFlags } from "./setup/flags.js";
import { claimPlaces } from "./setup/places.js";

const flags = parseFlags();
const interrupted = new AbortController();
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(name, () => interrupted.abort(128 + constants.signals[name]));
}
// A closed pipe, as with `| head`, must not cut the clean-up short.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

const cleanUp = new CleanUp();
try {
  const places = await claimPlaces(flags, cleanUp, interrupted.signal);
  process.exitCode = await runStoryProcess(places, interrupted.signal);
} catch (error) {
  if (!interrupted.signal.aborted) process.exitCode = printError(error);
}
if (interrupted.signal.aborted) {
  console.error("\nInterrupted. Cleaning up.");
  process.exitCode = interrupted.signal.reason;
}
if (await cleanUp.run()) {
  if (!process.exitCode) console.log(`Cleaned up. It all took ${process.uptime().toFixed(1)} s.`);
} else process.exitCode ||= 1;
