import type { GivenSource } from "@stillopen/backup";
import type { SourceEntry } from "../config/configured.js";
import type { Context } from "../context.js";
import { usageError } from "../failure.js";
import { checkForFolder } from "./folder-flags.js";

type SourceFlags = Omit<SourceEntry["flags"], "logs"> & {
  readonly logs?: readonly string[] | undefined;
};

/** Reads `<store>... <repo>`. With no locations at all, the configuration file has them. */
export function entriesOf(
  { configured }: Context,
  locations: readonly string[],
  { logs, ...flags }: SourceFlags,
): { entries: SourceEntry[]; repo: string } {
  const [first] = configured?.repositories ?? [];
  if (locations.length === 0 && configured && first) {
    const entries = configured
      .sources()
      .map((each) => ({ ...each, flags: { ...flags, ...each.flags } }));
    return { entries, repo: first.location };
  }
  const [stores, repo] = [locations.slice(0, -1), locations.at(-1) as string];
  if (stores.length === 0)
    throw usageError("Name a store and a repository.", "The repository comes last.");
  if (logs && logs.length !== stores.length) {
    throw usageError(
      "--logs is needed once for each store, in the same order.",
      "For a store whose logs are with its data, give the store's own location.",
    );
  }
  checkForFolder(stores, flags);
  const entries = stores.map((location, index) => ({
    location,
    flags: { ...flags, logs: logs?.[index] === location ? undefined : logs?.[index] },
  }));
  return { entries, repo };
}

export async function openEntries(
  context: Context,
  entries: readonly SourceEntry[],
): Promise<GivenSource[]> {
  const given: GivenSource[] = [];
  for (const { location, name, flags } of entries) {
    const source = await context.sourceOrPattern(location, flags);
    given.push(name === undefined ? source : { source, name });
  }
  return given;
}
