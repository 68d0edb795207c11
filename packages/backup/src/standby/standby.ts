import {
  isStillOpenError,
  type RestoreTarget,
  StillOpenError,
  throwIfAborted,
} from "@stillopen/core";
import { standbyEntries } from "../options/standby.js";
import type { Repository } from "../repository/repository.js";
import type { RestoreOptions } from "../restore/restore-into.js";
import { describePlan, type RestoreResult } from "../restore/result.js";
import { throwIfPending } from "../unlogged.js";
import { follow, LASTING, PASSING, pollMsOf } from "./follow.js";
import { Mirror } from "./mirror.js";

const TRIES = 3;
const NOT_BACKED_UP = { outcome: "skipped", reason: "not-backed-up" } as const;

export function checkStandbyOptions({ asOf }: Repository, options: RestoreOptions): void {
  const isSet = (name: string): boolean => ![undefined, false].includes(Reflect.get(options, name));
  const refuse = (message: string): never => {
    throw new StillOpenError("INVALID_ARGUMENT", message);
  };
  for (const name of ["refresh", "follow"] as const) {
    const other = isSet(name) && standbyEntries[name].flag?.conflicts.find(isSet);
    if (other) refuse(`${name} does not go with ${other}.`);
  }
  if (options.discardChanges && !options.refresh && !options.follow)
    refuse(
      "discardChanges (--discard-changes) goes with refresh (--refresh) or follow (--follow).",
    );
  if (options.follow && asOf !== undefined)
    refuse("follow (--follow) does not go with asOf (--as-of), since no later commit would come.");
  if (isSet("pollEvery") && !options.follow)
    refuse("pollEvery (--poll-every) goes with follow (--follow).");
}

/** What `restore` does with `refresh` or `follow`. */
export async function keepCurrent(
  repository: Repository,
  target: RestoreTarget,
  options: RestoreOptions,
): Promise<RestoreResult> {
  await using mirror = new Mirror(repository, async () => target, options);
  if (options.dryRun) {
    const checked = await mirror.check();
    if (!checked) return NOT_BACKED_UP;
    return { outcome: "planned", ...describePlan(checked.plan, checked.access.vault) };
  }
  return await (options.follow ? followOne(mirror, options) : refresh(mirror));
}

async function refresh(mirror: Mirror): Promise<RestoreResult> {
  for (let tries = 1; !mirror.isUpToDate; tries++) {
    await mirror.update().catch((error) => {
      if (tries === TRIES || !isStillOpenError(error, ...PASSING)) throw error;
    });
  }
  if (!mirror.standing) return NOT_BACKED_UP;
  if (mirror.changedRecords === 0) await mirror.renew();
  const result = { ...(mirror.restored ?? mirror.result), warnings: mirror.warnings };
  throwIfPending({ dataSets: mirror.pending }, result);
  return result;
}

/** Before it is ready it waits out only what passes by itself, so that a mistake shows at once. */
async function followOne(mirror: Mirror, options: RestoreOptions): Promise<RestoreResult> {
  const { signal, onEvent = () => {} } = options;
  const pollMs = pollMsOf(options);
  let isReady = false;
  await follow(mirror, {
    signal,
    pollMs,
    idleMs: () => pollMs,
    inTurn: (work) => work(),
    isFatal: (code) => !isReady || LASTING.includes(code),
    onSettled() {
      if (isReady || !mirror.standing) return;
      isReady = true;
      const { position, fromTimeline } = mirror.standing;
      onEvent({ type: "ready", position, fromTimeline });
    },
    onEvent,
  });
  if (!mirror.standing) throwIfAborted(signal);
  return mirror.result;
}
