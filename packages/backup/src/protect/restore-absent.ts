import {
  type Driver,
  isDriver,
  isStillOpenError,
  Ledger,
  longCallEntries,
  type RestoreTarget,
  StillOpenError,
} from "@stillopen/core/internal";
import { locationEntries } from "@stillopen/objects/internal";
import { forEachSource, throwIfAnyFailed } from "../each-source.js";
import { targetOf } from "../locations.js";
import { residentsAtTop } from "../repository/placement.js";
import type { Repository } from "../repository/repository.js";
import { readSourceRecords } from "../repository/source-records.js";
import { unrecordedSources } from "../repository/sources.js";
import { holdsNoBackup } from "../restore/first-deploy.js";
import { restore } from "../restore/restore.js";
import { PARALLEL_RESTORES } from "../restore/restore-all.js";
import { type GivenPattern, type GivenSource, placeForGiven, sortOut } from "../sources/given.js";
import { openSource } from "../sources/open-source.js";
import type { ProtectOptions } from "./options.js";

interface Known {
  readonly name: string;
  readonly pattern?: string | undefined;
  readonly deletedAt?: number | undefined;
}

/**
 * Restores each source that is absent and backed up, unless `protect` saw it deleted. The repository is opened
 * only if something may be absent, since its outage must not keep an app from starting on the data that it has.
 */
export async function restoreAbsent(
  given: GivenSource | readonly GivenSource[],
  open: () => Promise<Repository>,
  options: ProtectOptions,
): Promise<void> {
  const { singles, patterns } = sortOut(given);
  const isAlone = singles.length === 1 && patterns.length === 0;
  const { signal, onEvent } = options;
  const shared = Object.keys({ ...locationEntries, ...longCallEntries });
  const how = Object.fromEntries(Object.entries(options).filter(([name]) => shared.includes(name)));

  async function restoreOne(from: Repository, name: string, to: RestoreTarget): Promise<string> {
    const source = isAlone ? from.placement?.wanted.name : name;
    const result = await restore(from, to, {
      signal,
      onProgress: options.onProgress,
      source,
      ifAbsent: true,
      ifBackedUp: true,
    });
    if (result.outcome !== "restored") return name;
    const { position, warnings } = result;
    onEvent?.({ type: "restored", position, warnings, ...(!isAlone && { source: name }) });
    return name;
  }

  for (const { source, name, isNamed } of singles) {
    // A source that is no target too, such as an open store, is there already.
    if (!isDriver(source) && !("openWriter" in source)) continue;
    // A passphrase is for those of them that are remote stores.
    const isRemote = isDriver(source) && (source.remote || options.logs?.remote);
    const ofTarget = isRemote ? how : { ...how, passphrase: undefined };
    const target = await targetOf(source as Driver | RestoreTarget, ofTarget);
    if ((await target.inspect()) === "present") continue;
    const repository = placeForGiven(await open(), options, isAlone);
    const isKnown = async (): Promise<boolean> =>
      (await knownIn(repository, false, signal)).some((each) => each.name === name);
    // One that is given by itself need not have the name that it was backed up under.
    const byName = !repository.placement && (!isAlone || isNamed || (await isKnown()));
    await restoreOne(byName ? repository.source(name) : repository, name, target);
  }
  if (patterns.length === 0) return;

  const present = await Promise.all(
    patterns.map(async ({ pattern }) => (await pattern.scan()).matches),
  );
  let repository: Repository;
  let known: Known[];
  try {
    repository = await open();
    if (await holdsNoBackup(repository, signal)) return;
    known = await knownIn(
      repository,
      present.some(({ size }) => size === 0),
      signal,
    );
  } catch (error) {
    if (
      isStillOpenError(error, "UNAVAILABLE") &&
      (await Promise.all(patterns.map(wasProtected))).every(Boolean)
    )
      return;
    throw error;
  }
  const isSingle = ({ name }: Known): boolean => singles.some((each) => each.name === name);
  const wanted = known.filter((each) => each.deletedAt === undefined && !isSingle(each));
  const outcomes = await forEachSource(
    wanted,
    PARALLEL_RESTORES,
    ({ name }) => name,
    async (each) => {
      const owner = ownerOf(each, patterns);
      if (!owner) return each.name;
      const match = await owner.pattern.open(each.name.slice(owner.prefix.length));
      return restoreOne(repository.source(each.name), each.name, match).finally(() =>
        match.close(),
      );
    },
  );
  throwIfAnyFailed(outcomes);
}

async function knownIn(
  repository: Repository,
  isThorough: boolean,
  signal: AbortSignal | undefined,
): Promise<Known[]> {
  const top = await repository.whole.find(signal);
  if (!top) return [];
  const unrecorded = isThorough ? await unrecordedSources(top) : [];
  return [
    ...(await residentsAtTop(top)),
    ...(await readSourceRecords(top.vault)),
    ...unrecorded.flatMap(({ place }) => place ?? []),
  ];
}

function ownerOf(
  { name, pattern: earlier }: Known,
  patterns: readonly GivenPattern[],
): GivenPattern | undefined {
  const fitting = patterns.filter(
    ({ pattern, prefix }) => name.startsWith(prefix) && pattern.matches(name.slice(prefix.length)),
  );
  const owner =
    fitting.length > 1 ? fitting.find(({ pattern }) => pattern.location === earlier) : fitting[0];
  if (owner || fitting.length === 0) return owner;
  throw new StillOpenError(
    "INVALID_ARGUMENT",
    `Source ${JSON.stringify(name)} fits several patterns, and was backed up from none of them.`,
    { hint: "Restore it to the right folder first, with restore --source or restore --all." },
  );
}

/** Protection begins only once all are restored. So this shows a folder that no restore has left half filled. */
async function wasProtected({ pattern }: GivenPattern): Promise<boolean> {
  for (const name of (await pattern.scan()).matches.keys()) {
    const match = await pattern.open(name);
    try {
      const session = await openSource(match, "watch");
      const attachments = await new Ledger(session.notes)
        .attachments()
        .finally(() => session.close());
      if (attachments.length > 0) return true;
    } catch (error) {
      if (!isStillOpenError(error)) throw error;
    } finally {
      await match.close();
    }
  }
  return false;
}
