import type { GivenSource } from "@stillopen/backup";
import { protectEntries } from "@stillopen/backup/internal/options";
import type { Command } from "commander";
import { parseAddress } from "../arguments/address.js";
import { parseTimeoutMs } from "../arguments/amounts.js";
import { excludeOption } from "../arguments/folder-flags.js";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import { entriesOf, openEntries } from "../arguments/source-entries.js";
import { enableWalOption, logsOfEachOption, movedOption } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { SourceEntry } from "../config/configured.js";
import type { Context } from "../context.js";
import { EXIT, failureOf, usageError } from "../failure.js";
import { errorOf } from "../output/print.js";
import { log } from "../protect/log.js";
import { restoreIfAbsent } from "../protect/restore-first.js";
import {
  allStopped,
  type Destination,
  type ProtectFlags,
  Protection,
  type Stopped,
} from "../protect/run.js";
import { supervise } from "../protect/supervise.js";

export const define: Definition = (program, action) => {
  const command = program
    .command("protect")
    .description("back up stores and databases, and ship their logs, until stopped")
    .usage("[options] <store>... <repo> [-- <command...>]")
    .argument(
      "[locations...]",
      "the stores and patterns, then the repository, which its first backup creates. After --, the app: it gets our signals, and we end with its status",
    )
    .option("--wait", "wait for a store that does not exist yet")
    .option(
      "--metrics <address>",
      "serve Prometheus metrics at HOST:PORT, or PORT on loopback",
      parseAddress,
    )
    .option(
      "--stop-timeout <duration>",
      "after SIGTERM, keep trying to ship for this long",
      parseTimeoutMs,
    );
  addSdkFlags(command, protectEntries)
    .addOption(logsOfEachOption)
    .addOption(movedOption)
    .addOption(enableWalOption)
    .addOption(excludeOption)
    .action(action(run));
};

type Flags = ProtectFlags & Parameters<typeof entriesOf>[2];

async function run(
  context: Context,
  words: string[],
  flags: Flags,
  command: Command,
): Promise<Outcome> {
  // The parser has dropped the "--", and kept all that follows it.
  const dashes = process.argv.indexOf("--");
  const typed = dashes < 0 ? [] : process.argv.slice(dashes + 1);
  const isAllLocations = typed.length === words.length && !context.configured;
  const locations = isAllLocations ? words : words.slice(0, words.length - typed.length);
  const app = (!isAllLocations && typed.length > 0 ? typed : context.configured?.command()) ?? [];
  const { entries, repo } = entriesOf(context, locations, flags);
  const destinations = await destinationsOf(
    context,
    locations.length > 0 ? repo : undefined,
    command,
  );
  let status: number | undefined;
  try {
    await checkNoCommandAmong(context, entries);
    if (flags.restoreIfAbsent) await restoreIfAbsent(entries, destinations[0] as Destination);
    const given = await openEntries(context, entries);
    const supervised =
      app.length > 0 ? await supervise(context, given, destinations, app) : undefined;
    status = supervised?.status;
    const all = await (supervised?.stopped ?? untilStopped(context, given, destinations));
    const result = all.length > 1 ? { repositories: all } : (all[0] as Stopped);
    for (const each of all)
      log("info", "stopped", "sources" in each ? { ...each, sources: each.sources.length } : each);
    return { result, lines: [], exitCode: status ?? EXIT.done };
  } catch (error) {
    const failure = failureOf(error);
    if (failure.exitCode === EXIT.usage && status === undefined) throw failure;
    // Whatever collects the log gets nothing but JSON.
    const result = { error: errorOf(failure) };
    log("error", "failed", result);
    return { result, lines: [], exitCode: status ?? failure.exitCode };
  }
}

/** The one repository that was typed, or else each of the configuration file's. A flag outranks the file. */
async function destinationsOf(
  context: Context,
  repo: string | undefined,
  command: Command,
): Promise<Destination[]> {
  const isProtects = ([name]: [string, unknown]): boolean =>
    name in protectEntries || ["wait", "metrics", "stopTimeout"].includes(name);
  const flagsWith = (settings: object): ProtectFlags =>
    Object.fromEntries(Object.entries({ ...command.opts(), ...settings }).filter(isProtects));
  const all = context.configured?.repositories ?? [];
  if (repo !== undefined || all.length === 1)
    return [{ context, repo: repo ?? all[0]?.location ?? "", flags: flagsWith({}) }];
  const wasTyped = (name: string): boolean =>
    command.getOptionValueSourceWithGlobals(name) === "cli";
  return Promise.all(
    all.map(async ({ location, settings }) => {
      const own = Object.fromEntries(Object.entries(settings).filter(([name]) => !wasTyped(name)));
      return { context: await context.with(own), repo: location, flags: flagsWith(own) };
    }),
  );
}

/** In `protect data repo node app.js`, the repository would be taken for a store, and the app for a repository. */
async function checkNoCommandAmong(
  context: Context,
  entries: readonly SourceEntry[],
): Promise<void> {
  for (const { location } of entries.slice(1)) {
    const isStoreLike = !context.locations.openerOf(location);
    if (!isStoreLike || !(await context.isRepository(location).catch(() => false))) continue;
    throw usageError(
      "A repository is among the sources.",
      "The repository comes last. An app's command follows it, after --.",
    );
  }
}

async function untilStopped(
  context: Context,
  given: readonly GivenSource[],
  destinations: readonly Destination[],
): Promise<Stopped[]> {
  const failed = new AbortController();
  const stop = AbortSignal.any([context.signal, failed.signal]);
  const protections = await Protection.openEach(given, destinations, stop);
  return allStopped(
    protections.map((each) => each.run()),
    failed,
  );
}
