#!/usr/bin/env node
import { version } from "./about.js";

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

const words = process.argv.slice(2);
// Scripts ask for this to see whether the command is there, and it needs nothing loaded.
if (words.join(" ") === "--version") process.stdout.write(`${version}\n`);
else {
  // Loading takes a while, and protect has a tail to ship even if it is stopped meanwhile.
  const { runProgram } = await import("./program.js");
  const exitCode = await runProgram(words, cancellation.signal);
  // A third party's driver may hold a connection open, and drivers have no close().
  process.exit(exitCode);
}
