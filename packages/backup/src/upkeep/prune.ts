import {
  checkOptions,
  flagSchema,
  type LongCallOptions,
  longCallEntries,
  type ObjectInfo,
  StillOpenError,
} from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import { type Duration, durationSchema, millisecondsOf } from "../duration.js";
import { type BackupInfo, backupInfoOf } from "../list.js";
import { reporterOf } from "../long-call.js";
import { type Manifest, manifestNameOf, nameOf } from "../repository/manifest.js";
import { MARKS, positionOfMark } from "../repository/marks.js";
import {
  ABANDONED,
  CUTS,
  type Cut,
  cutName,
  parseMarker,
  TOMBSTONES,
} from "../repository/pruning-marks.js";
import { type Access, checkRepository, type Repository } from "../repository/repository.js";
import { Needs } from "./needs.js";
import { applyPolicy, checkPolicy, type Policy, policyEntries } from "./policy.js";
import { type Survey, survey } from "./survey.js";

export interface PruneOptions extends LongCallOptions, Policy {
  /** Says what would go, and changes nothing. */
  readonly dryRun?: boolean | undefined;
  /** How long an unfinished backup may be silent before it counts as killed. The default is a day. */
  readonly abandonedAfter?: Duration | undefined;
}

export interface PruneResult {
  readonly kept: readonly BackupInfo[];
  readonly removed: readonly BackupInfo[];
  /** Backups that were never finished. */
  readonly abandoned: number;
  readonly logObjects: number;
  readonly bytes: number;
  readonly dryRun: boolean;
}

/** A backup that was held up for longer than this, after its control record was removed, fails by that. */
const MARKER_LIFE_MS = 30 * 86_400_000;

/** Removes all that no kept point needs. It is safe beside backups, restores and other prunes. */
export async function prune(repository: Repository, options: PruneOptions): Promise<PruneResult> {
  checkOptions(
    "prune",
    { ...policyEntries, dryRun: flagSchema, abandonedAfter: durationSchema, ...longCallEntries },
    options,
  );
  checkRepository(repository);
  checkPolicy(options);
  const now = Date.now();
  const silentSince = now - millisecondsOf("abandonedAfter", options.abandonedAfter ?? "1d");
  const access = await repository.require(options.signal);
  const needs = new Needs();
  const look = async (): Promise<Survey> => {
    const found = await survey(access);
    checkFit(found);
    const matched = applyPolicy(found.history, options, now);
    if (matched.size === 0 && found.history.timelines.some((each) => each.backupsOf().length > 0)) {
      throw new StillOpenError(
        "OUT_OF_RANGE",
        "The policy matches no restore point: all are older.",
        {
          hint: "Nothing was deleted. Check that backups are still being taken, or add keepLast (--keep-last).",
        },
      );
    }
    needs.add(found, matched, silentSince);
    return found;
  };

  const first = await look();
  const candidates = [
    ...new Set([...first.folders.keys(), ...first.history.backups.map(({ id }) => id)]),
  ].filter((id) => !needs.backups.has(id));
  if (options.dryRun) return new Sweep(access, first, needs, candidates).result(true);

  const tag = `${now}-${randomId()}`;
  const tombstones = candidates.map((id) => `${TOMBSTONES}${id}-${tag}`);
  try {
    for (const name of tombstones) await access.vault.createJson(name, {});
    await reporterOf(options)({ step: "prune" });
    // Whoever began to rely on one of them before its tombstone was there shows now.
    const second = await look();
    const sweep = new Sweep(
      access,
      second,
      needs,
      candidates.filter((id) => isAsBefore(id, first, second)),
    );
    await sweep.run(now);
    return sweep.result(false);
  } finally {
    await access.vault
      .withSignal(undefined)
      .objects.delete(tombstones)
      .catch(() => {});
  }
}

/** A backup that was published between the two looks has reported success, and stays for now. */
function isAsBefore(id: string, first: Survey, second: Survey): boolean {
  const isPublished = ({ history }: Survey): boolean =>
    history.backups.some((each) => each.id === id);
  return isPublished(first) || !isPublished(second);
}

/** What a damaged manifest needs cannot be known. One whose folder is gone too needs nothing. */
function checkFit({ history, folders }: Survey): void {
  const damaged = history.unreadable.find(({ id }) => folders.has(id));
  if (!damaged) return;
  throw new StillOpenError("DAMAGED", damaged.error.message, {
    cause: damaged.error,
    hint: `Nothing was deleted. Put that object back, or give the backup up by deleting copies/${damaged.id}/.`,
  });
}

/** The deletions of one prune, in an order that leaves every listed backup whole at each step. */
class Sweep {
  readonly #access: Access;
  readonly #survey: Survey;
  readonly #doomed: readonly string[];
  readonly #removed: readonly Manifest[];
  readonly #cuts: readonly Cut[];
  /** Timelines of which nothing stays. */
  readonly #ended: readonly string[];
  readonly #log: readonly ObjectInfo[];

  constructor(access: Access, found: Survey, needs: Needs, candidates: readonly string[]) {
    const { history, unfinished } = found;
    const doomed = candidates.filter((id) => !needs.backups.has(id));
    const stays = history.backups.filter(({ id }) => !doomed.includes(id));
    // One that stays only because it is new still needs its chain and its log.
    needs.add(found, new Map(stays.map((backup) => [backup, false])), Number.POSITIVE_INFINITY);
    this.#access = access;
    this.#survey = found;
    this.#doomed = doomed.filter((id) => !needs.backups.has(id));
    this.#removed = history.backups.filter(({ id }) => this.#doomed.includes(id));
    const touched = [
      ...this.#removed,
      ...unfinished.flatMap(({ id, control }) =>
        control && this.#doomed.includes(id) ? [control] : [],
      ),
    ];
    this.#ended = [...new Set(touched.map(({ timeline }) => timeline))].filter(
      (id) => !needs.needsLogOf(id),
    );
    this.#cuts = history.timelines.flatMap((timeline) =>
      needs.needsLogOf(timeline.id) ? needs.cutsOf(timeline) : [],
    );
    this.#log = history.listedLog.filter(
      (object) =>
        this.#isCut(object.timeline, object.first, object.end.position) ||
        (object.backup !== undefined &&
          this.#doomed.includes(object.backup) &&
          !history.find(object.timeline)?.log.includes(object)),
    );
  }

  result(dryRun: boolean): PruneResult {
    const objects = [
      ...this.#log,
      ...this.#doomed.flatMap((id) => this.#survey.folders.get(id) ?? []),
    ];
    return {
      kept: this.#survey.history.backups
        .filter((each) => !this.#removed.includes(each))
        .map(backupInfoOf),
      removed: this.#removed.map(backupInfoOf),
      abandoned: this.#doomed.length - this.#removed.length,
      logObjects: this.#log.length,
      bytes: objects.reduce((sum, { size }) => sum + size, 0),
      dryRun,
    };
  }

  async run(now: number): Promise<void> {
    const { vault } = this.#access;
    const { history, folders, unfinished } = this.#survey;
    const remove = (objects: readonly { name: string }[]): Promise<void> =>
      vault.objects.delete(objects.map(({ name }) => name));

    for (const { id, control } of unfinished) {
      if (!this.#doomed.includes(id)) continue;
      if (!history.abandoned.has(id)) await vault.createJson(`${ABANDONED}${id}-${now}`, {});
      // It may have been published since, to no effect.
      if (control)
        await vault.objects.delete([
          nameOf.manifest(control.timeline, control.state.point.position, id),
        ]);
    }
    // Children before their parents, and each receipt before its manifest.
    for (const backup of this.#removed.toReversed()) {
      await vault.objects.delete([nameOf.receipt(backup)]);
      await vault.objects.delete([manifestNameOf(backup)]);
    }
    for (const { receipt, name } of history.unreadable)
      for (const each of receipt ? [receipt, name] : [name]) await vault.objects.delete([each]);

    const known = new Set(history.timelines.flatMap(({ cuts }) => cuts.map(cutName)));
    for (const name of this.#cuts.map(cutName))
      if (!known.has(name)) await vault.createJson(name, {});
    await remove(this.#log);
    const marks = await vault.objects.list(MARKS);
    await remove(
      marks.filter(({ name }) =>
        this.#isCut(name.split("/")[1] as string, positionOfMark(name), positionOfMark(name), 1),
      ),
    );
    const wider = history.timelines
      .flatMap(({ cuts }) => cuts)
      .filter((cut) => this.#isCut(cut.timeline, cut.first, cut.last));
    await vault.objects.delete(
      wider.map(cutName).filter((name) => !this.#cuts.map(cutName).includes(name)),
    );
    for (const id of this.#ended) await remove(await vault.objects.list(`${CUTS}${id}/`));

    // The control record goes last: until then it tells the next prune what the folder was.
    for (const id of this.#doomed) {
      await remove((folders.get(id) ?? []).filter(({ name }) => name !== nameOf.control(id)));
      await vault.objects.delete([nameOf.control(id)]);
    }
    const markers = [
      ...(await vault.objects.list(TOMBSTONES)),
      ...(await vault.objects.list(ABANDONED)),
    ];
    await remove(
      markers.filter(({ name }) => {
        const { backup, time } = parseMarker(name);
        return (
          time < now - MARKER_LIFE_MS ||
          (name.startsWith(TOMBSTONES) && (this.#doomed.includes(backup) || !folders.has(backup)))
        );
      }),
    );
  }

  /** A snapshot can stand on a cut's last position, so a mark there is given `margin`. */
  #isCut(timeline: string, first: number, last: number, margin = 0): boolean {
    return (
      this.#ended.includes(timeline) ||
      this.#cuts.some(
        (cut) => cut.timeline === timeline && cut.first <= first && last <= cut.last - margin,
      )
    );
  }
}
