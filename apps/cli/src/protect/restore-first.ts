import { restore } from "@stillopen/backup";
import type { StoreFlags } from "../arguments/store-flags.js";
import type { Context } from "../context.js";
import { log } from "./log.js";
import { patiently } from "./start.js";

/** It waits out an outage only if the store is absent, since an app must never start on an empty one by mistake. */
export async function restoreIfAbsent(
  context: Context,
  [store, repo]: readonly [string, string],
  flags: StoreFlags,
): Promise<void> {
  const { signal } = context;
  const { target, options } = await context.target(store, flags, { creates: true });
  if ((await target.inspect()) === "present") return;
  const attempt = async (): Promise<void> => {
    await using repository = await context.repository(repo, { creates: true });
    const how = { ...options, ifAbsent: true, ifBackedUp: true, signal };
    const result = await restore(repository, target, how);
    if (result.outcome === "skipped") return;
    const { position, warnings } = result;
    log(warnings.length > 0 ? "warn" : "info", "restored", { position, warnings });
  };
  await patiently(attempt, { forSource: false, stop: signal, deadline: signal });
}
