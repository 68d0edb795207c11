import type { CaseResult } from "@stillopen/driver-kit";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { EXIT } from "../failure.js";

export const define: Definition = (program, action) => {
  program
    .command("driver")
    .description("work with storage drivers")
    .command("check")
    .description("run the conformance suite on a location, under a scratch prefix")
    .argument("<location>")
    .action(action(run));
};

async function run(context: Context, location: string): Promise<Outcome> {
  const driver = await context.locations.driver(location);
  const { checkDriver } = await import("@stillopen/driver-kit");
  let done = 0;
  const onCase = (): void => context.progress.show("Checking", { done: ++done, unit: "cases" });
  const report = await checkDriver(driver, { signal: context.signal, onCase });
  return {
    result: { location: driver.location, ...report },
    lines: [...report.cases.flatMap(linesOf), report.verdict],
    exitCode: report.passed ? EXIT.done : EXIT.failed,
  };
}

function linesOf({ ok, suite, name, error, hint }: CaseResult): string[] {
  const notes = [...(error?.split("\n") ?? []), ...(hint ? [`Hint: ${hint}`] : [])];
  return [`${ok ? "ok  " : "FAIL"} ${suite}: ${name}`, ...notes.map((note) => `     ${note}`)];
}
