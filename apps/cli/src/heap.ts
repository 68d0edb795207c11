import type { Command } from "commander";

/** By command, how far the heap may grow past what is alive before V8 collects all of it, in percent. */
const GROWTH: Readonly<Record<string, number>> = {
  // Parts on their way to and from the workers count as growth of a small heap, so V8 would collect for every
  // few of them. This is the most that it would choose itself, and saves a tenth of the CPU.
  backup: 300,
  restore: 300,
  verify: 300,
  // It runs beside the app, and the pages and rows that it is done with would take most of its memory.
  undo: 20,
};
/** Once a flag has changed, V8 compiles Node's own modules anew. By then they are loaded, and the workers run. */
const AFTER_MS = 1000;

export function paceCollections(command: Command): void {
  const percent = GROWTH[command.name()];
  if (percent === undefined || command.opts().follow) return;
  setTimeout(async () => {
    (await import("node:v8")).setFlagsFromString(`--heap-growing-percent=${percent}`);
  }, AFTER_MS).unref();
}
