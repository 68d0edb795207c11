import { recover } from "@stillopen/backup";
import { goalEntries } from "@stillopen/backup/internal/options";
import { type PointFlags, pointOf } from "../arguments/point-flags.js";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { withIsoTimes } from "../output/format.js";
import { evenIfPending, whereItStands } from "../restore/shown.js";

interface Flags extends PointFlags {
  readonly survivingLogs?: string;
  readonly repository?: string;
  readonly logs?: string;
}

export const define: Definition = (program, action) => {
  addSdkFlags(program.command("recover"), goalEntries)
    .description("roll a copy that was made under `hold` forward, in place")
    .argument("<copy>")
    .option("--surviving-logs <location>", "the original's logs; they are only read")
    .option("--repository <location>", "one that has archived the original's log")
    .option("--logs <location>", "where the copy's own logs live, if apart from its data")
    .action(action(run));
};

async function run(context: Context, copy: string, flags: Flags): Promise<Outcome> {
  const point = pointOf(flags);
  const survivingLogs = await context.locations.optionalDriver(flags.survivingLogs);
  const { driver, options } = await context.store(copy, flags, { alsoReads: [survivingLogs] });
  await using repository = await context.optionalRepository(flags.repository);
  const { result, failure } = await evenIfPending(
    recover(driver, {
      ...options,
      ...point.options,
      survivingLogs,
      repository,
      ...context.longCall,
    }),
  );
  return {
    result: withIsoTimes({ ...result, target: driver.location, at: point.at }),
    lines: [
      ...point.lines,
      `Recovered ${driver.location} to ${whereItStands(result)}.`,
      `It is the new timeline ${result.timeline}.`,
    ],
    failure,
  };
}
