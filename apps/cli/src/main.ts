#!/usr/bin/env node
import { load } from "./load.js";
import { standardError, standardOutput } from "./output/channel.js";

/** A launcher such as npx passes Ctrl-C on, so one key press can arrive twice. */
const REPEAT_AFTER_MS = 2000;
const SIGNALS = ["SIGINT", "SIGTERM"] as const;

const cancellation = new AbortController();

function cancel(): void {
  cancellation.abort();
  // From then on, another signal ends the process as a kill would.
  setTimeout(() => {
    for (const name of SIGNALS) process.off(name, cancel);
  }, REPEAT_AFTER_MS).unref();
}

for (const name of SIGNALS) process.on(name, cancel);

// Loading takes a while, and protect has a tail to ship even if it is stopped meanwhile.
const { runProgram } = await load<typeof import("./program.js")>("./program.js");
const exitCode = await runProgram(process.argv.slice(2), cancellation.signal);
await Promise.all([standardOutput.settle(), standardError.settle()]);
// A third party's driver may hold a connection open, and drivers have no close().
process.exit(exitCode);
