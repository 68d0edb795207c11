import { inspect, parseArgs } from "node:util";
import { BUGS } from "./bugs.js";
import { knobRewrites } from "./knobs.js";
import { familyOf, layoutOf, logMediumOf } from "./layouts.js";
import { replaceGlobals } from "./platform/globals.js";
import { hookProduct, moduleUrl } from "./platform/rewrite.js";

const USAGE = `Usage: pnpm simulate <seed or first-last>... [--trace] [--keep-going] [--family crowd|story] [--bug NAME]
Bugs: ${Object.keys(BUGS).join(", ")}`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    trace: { type: "boolean" },
    "keep-going": { type: "boolean" },
    family: { type: "string" },
    bug: { type: "string" },
  },
});
const bug = BUGS[values.bug ?? ""];
const wellFormed =
  positionals.every((each) => /^\d{1,9}(-\d{1,9})?$/.test(each)) &&
  [undefined, "crowd", "story"].includes(values.family);
if (positionals.length === 0 || !wellFormed || (values.bug !== undefined && !bug)) {
  console.error(USAGE);
  process.exit(2);
}

hookProduct([...knobRewrites, ...(bug ? [bug, ...(bug.also ?? [])] : [])]);
const { simulate } = await import("./simulate.js");
// Loading a module takes real time, which a run must not depend on.
await (await import(moduleUrl("backup/sources/store-location"))).loadStore();
replaceGlobals();
// Errors are common, and only a replay shows their stacks.
Error.stackTraceLimit = values.trace ? 30 : 0;

// A long run that is interrupted still says how far it came.
let interrupted = false;
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => {
    interrupted = true;
  });
}

function isWanted(seed: number): boolean {
  const family = values.family ?? (bug && (bug.family ?? "crowd"));
  if (family && family !== familyOf(seed)) return false;
  return !bug?.logs || bug.logs === logMediumOf(layoutOf(seed));
}

function* seeds(): Generator<number> {
  for (const range of positionals) {
    const [first = 0, last = first] = range.split("-").map(Number);
    for (let seed = first; seed <= last && !interrupted; seed++) if (isWanted(seed)) yield seed;
  }
}

const totals = { seeds: 0, failed: 0, counts: {} as Record<string, number> };
for (const seed of seeds()) {
  const { violation, counts } = await simulate(seed, values.trace ? console.log : undefined);
  totals.seeds++;
  for (const [what, count] of counts) totals.counts[what] = (totals.counts[what] ?? 0) + count;
  if (!violation) continue;
  totals.failed++;
  console.log(
    `Seed ${seed} (${familyOf(seed)}, ${layoutOf(seed)}) breaks ${violation.promise}: ${violation.message}`,
  );
  if (values.trace && violation.cause) console.log(inspect(violation.cause));
  console.log(`  Replay: pnpm simulate ${seed} --trace${bug ? ` --bug ${values.bug}` : ""}`);
  if (!values["keep-going"]) break;
}
console.log(JSON.stringify(totals));
process.exitCode = totals.failed > 0 ? 1 : 0;
