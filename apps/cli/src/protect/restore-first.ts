import type { GivenSource, Repository } from "@stillopen/backup";
import { restoreAbsent } from "@stillopen/backup/internal/restore-absent";
import type { SourceEntry } from "../config/configured.js";
import { logEvent } from "./log.js";
import type { Destination } from "./run.js";
import { patiently } from "./start.js";

/** It waits out an outage only if something may be absent, since an app must never start on an empty store by mistake. */
export async function restoreIfAbsent(
  entries: readonly SourceEntry[],
  { context, repo, flags: { source } }: Destination,
): Promise<void> {
  const { signal } = context;
  const targets: unknown[] = [];
  for (const { location, name, flags } of entries) {
    const target =
      (await context.pattern(location, flags)) ??
      (await context.target(location, flags, { creates: true })).target;
    targets.push(name === undefined ? target : { source: target, name });
  }
  let repository: Repository | undefined;
  const open = async (): Promise<Repository> =>
    (repository ??= await context.repository(repo, { creates: true }));
  // A store's target is no source, but only its location is needed of it as one.
  const attempt = (): Promise<void> =>
    restoreAbsent(targets as GivenSource[], open, { source, signal, onEvent: logEvent });
  await patiently(attempt, { forSource: false, stop: signal, deadline: signal });
}
