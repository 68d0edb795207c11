import { isStillOpenError, type StillOpenError } from "@stillopen/core";
import { damagedObject, readAhead, type Vault } from "@stillopen/objects";
import { ARCHIVE, isWithdrawal, type LogObject, parseLogName, withdrawalOf } from "./log-object.js";
import {
  type LogReceipt,
  MANIFESTS,
  type Manifest,
  manifestSchema,
  type Publication,
  parseLogReceipt,
  parsePublication,
  RECEIPTS,
} from "./manifest.js";
import { doubtfulMarkerProblem, listMarkers, openMarkers } from "./markers.js";
import { ABANDONED, CUTS, DONE, doomedBackups, parseCut, parseMarker } from "./pruning-marks.js";
import type { Timeline } from "./timeline.js";
import { timelinesOf } from "./timelines-of.js";

const PARALLEL_MANIFESTS = 16;
const LISTINGS_BEFORE_DAMAGE = 3;

export interface Unreadable extends Publication {
  readonly error: StillOpenError;
}

/** What is there besides the backups and log that count. */
export interface Leftovers {
  /** Unfinished backups that prune has given up on. */
  readonly abandoned: ReadonlySet<string>;
  /** Every manifest that was listed, whether or not it counts. */
  readonly publications: readonly Publication[];
  readonly logReceipts: readonly LogReceipt[];
  readonly withdrawn: readonly LogObject[];
  /** Named like markers, and passed over since they do not open. */
  readonly doubtfulMarkers: readonly string[];
}

/** All that a repository holds, as of one listing. */
export class History {
  /** Oldest first. */
  readonly timelines: readonly Timeline[];
  /** What may be built on: the same, without the backups that a prune may yet take back. */
  readonly firm: readonly Timeline[];
  /** Manifests that are damaged or lost. One of them need not spoil the other backups. */
  readonly unreadable: readonly Unreadable[];
  /** Every log object that was listed, whether or not it counts. */
  readonly listedLog: readonly LogObject[];
  readonly leftovers: Leftovers;

  constructor(
    timelines: readonly Timeline[],
    firm: readonly Timeline[],
    unreadable: readonly Unreadable[],
    listedLog: readonly LogObject[],
    leftovers: Leftovers,
  ) {
    // By epoch first, since a clock may have been wrong.
    const firstOf = ({ backups }: Timeline): Manifest => backups[0] as Manifest;
    this.timelines = timelines.toSorted(
      (a, b) => firstOf(a).epoch - firstOf(b).epoch || firstOf(a).startedAt - firstOf(b).startedAt,
    );
    this.firm = firm;
    this.unreadable = unreadable;
    this.listedLog = listedLog;
    this.leftovers = leftovers;
  }

  /** `cache` keeps manifests between calls; they never change. */
  static async read(vault: Vault, cache: Map<string, Manifest>): Promise<History> {
    for (let listings = 1; ; listings++) {
      const { history, outdated } = await readOnce(vault, cache);
      // A listing is no snapshot: beside a compaction or a prune it can miss both old and new.
      const whole =
        !outdated && history.timelines.every((timeline) => timeline.holes().length === 0);
      if (whole || listings === LISTINGS_BEFORE_DAMAGE) return history;
    }
  }

  /** A sentence for each manifest and marker that does not open. */
  problemsOf(vault: Vault): string[] {
    return [
      ...this.unreadable.map(({ error }) => error.message),
      ...this.leftovers.doubtfulMarkers.map((name) => doubtfulMarkerProblem(vault, name)),
    ];
  }

  find(id: string): Timeline | undefined {
    return this.timelines.find((timeline) => timeline.id === id);
  }

  /** The timeline of the source that knows itself by this id. After a forked copy, the newest. */
  findBySource(id: string): Timeline | undefined {
    return this.timelines.findLast(({ latest }) => latest.source === id);
  }

  get backups(): Manifest[] {
    return this.timelines.flatMap(({ backups }) => backups);
  }

  /** The names of the sources. There are several only if they were backed up together. */
  get members(): string[] {
    return [...new Set(this.timelines.map(({ latest }) => latest.member))];
  }

  /** The timelines that no other has replaced as they now stand. Two of one source are a conflict. */
  get current(): Timeline[] {
    return this.timelines.filter(
      ({ id, head, standing }) =>
        !this.timelines.some((other) => {
          const { epoch, replaces } = other.standing;
          return epoch > standing.epoch && (replaces[id] ?? -1) >= head;
        }),
    );
  }

  currentOf(member: string): Timeline[] {
    return this.current.filter(({ latest }) => latest.member === member);
  }

  /** How far each of a source's timelines has come. */
  headsOf(member: string): Record<string, number> {
    return Object.fromEntries(
      this.timelines.flatMap(({ id, head, latest }) =>
        latest.member === member ? [[id, head]] : [],
      ),
    );
  }

  /** A timeline and those of its ancestors that are here, each with the last position that it shares. */
  lineOf(timeline: Timeline): { timeline: Timeline; shared: number }[] {
    const line = [{ timeline, shared: Number.POSITIVE_INFINITY }];
    let shared = Number.POSITIVE_INFINITY;
    for (const fork of timeline.standing.ancestry.ancestors) {
      shared = Math.min(shared, fork.position);
      const ancestor = this.find(fork.timeline);
      if (ancestor) line.push({ timeline: ancestor, shared });
    }
    return line;
  }
}

/** `outdated` if a listed manifest was pruned before it was read: what replaced it may not be listed. */
async function readOnce(
  vault: Vault,
  cache: Map<string, Manifest>,
): Promise<{ history: History; outdated: boolean }> {
  const namesIn = async (folder: string): Promise<string[]> =>
    (await vault.objects.list(folder)).map(({ name }) => name);
  // Each listing has all that the ones before it rely on.
  const receipts = await namesIn(RECEIPTS);
  const listed = [...(await namesIn(MANIFESTS)), ...receipts].flatMap(
    (name) => parsePublication(name) ?? [],
  );
  const { logReceipts, doubtfulReceipts } = await logReceiptsIn(vault, receipts);
  const archive = await vault.objects.list(ARCHIVE);
  const withdrawals = await openMarkers(
    vault,
    archive.flatMap(({ name }) => (isWithdrawal(name) ? [name] : [])),
  );
  const withdrawalNames = new Set(withdrawals.genuine);
  const stands = ({ name }: LogObject): boolean => !withdrawalNames.has(withdrawalOf(name));
  const objects = archive.flatMap(({ name, size }) => parseLogName(name, size) ?? []);
  const [log, withdrawn] = [objects.filter(stands), objects.filter((each) => !stands(each))];
  const [cutMarkers, removals] = await Promise.all([
    listMarkers(vault, CUTS, parseCut),
    listMarkers(vault, ABANDONED, parseMarker),
  ]);
  const cuts = cutMarkers.markers;
  const abandoned = new Set(removals.markers.map(({ id }) => id));
  // Until a prune has cut such a backup's log, earlier backups' ranges may run through it.
  const pruned = new Set(
    removals.markers.flatMap(({ name, id }) => (name.endsWith(DONE) ? [id] : [])),
  );
  const doubtfulMarkers = [
    ...doubtfulReceipts,
    ...withdrawals.doubtful,
    ...cutMarkers.doubtful,
    ...removals.doubtful,
  ];

  const names = new Set(listed.flatMap(({ name, receipt }) => (receipt ? [] : [name])));
  for (const name of cache.keys()) if (!names.has(name)) cache.delete(name);

  const manifests: Manifest[] = [];
  const unreadable: Unreadable[] = [];
  let { outdated } = withdrawals;
  const load = async (publication: Publication): Promise<void> => {
    const { name, receipt, id } = publication;
    outdated ||= abandoned.has(id);
    if (abandoned.has(id)) return;
    try {
      const manifest = cache.get(name) ?? (await vault.readJson(name, manifestSchema));
      if (manifest) {
        cache.set(name, manifest);
        manifests.push(manifest);
      } else if (receipt && (await vault.objects.sizeOf(receipt)) !== undefined) {
        // Prune deletes the receipt first, so this was not prune.
        throw damagedObject(vault.named(name), "is missing");
      } else {
        outdated = true;
      }
    } catch (error) {
      if (!isStillOpenError(error, "DAMAGED")) throw error;
      unreadable.push({ ...publication, error });
    }
  };
  const publications = new Map(listed.map((each) => [each.name, each]));
  for await (const _ of readAhead(publications.values(), PARALLEL_MANIFESTS, load));

  const vouched = new Set([...pruned, ...unreadable.map(({ id }) => id)]);
  const build = (some: readonly Manifest[]): Timeline[] =>
    timelinesOf(some, { log, cuts, logReceipts, vouched });
  const timelines = build(manifests);
  const doubtful = await doubtfulOf(vault, listed);
  const firm =
    doubtful.length > 0 ? build(manifests.filter(({ id }) => !doubtful.includes(id))) : timelines;
  const history = new History(timelines, firm, unreadable, log, {
    abandoned,
    publications: [...publications.values()],
    logReceipts,
    withdrawn,
    doubtfulMarkers,
  });
  return { history, outdated };
}

/** Only each timeline's furthest receipt says anything, so only that one has to be genuine. */
async function logReceiptsIn(
  vault: Vault,
  names: readonly string[],
): Promise<{ logReceipts: LogReceipt[]; doubtfulReceipts: string[] }> {
  const [logReceipts, doubtfulReceipts]: [LogReceipt[], string[]] = [[], []];
  for (const receipt of names.toReversed().flatMap((name) => parseLogReceipt(name) ?? [])) {
    const isOutdone = logReceipts.at(-1)?.timeline === receipt.timeline;
    const found = isOutdone ? undefined : await openMarkers(vault, [receipt.name]);
    if (!found || found.genuine.length > 0) logReceipts.push(receipt);
    else doubtfulReceipts.push(...found.doubtful);
  }
  return { logReceipts, doubtfulReceipts };
}

/**
 * The backups whose manifests may have come after a prune's last look. One with a receipt has seen no
 * tombstone, and a prune whose tombstone comes after this look will see the manifest.
 */
async function doubtfulOf(vault: Vault, listed: readonly Publication[]): Promise<string[]> {
  const confirmed = new Set(listed.flatMap(({ id, receipt }) => (receipt ? [id] : [])));
  const unconfirmed = listed.flatMap(({ id }) => (confirmed.has(id) ? [] : [id]));
  if (unconfirmed.length === 0) return [];
  const doomed = await doomedBackups(vault);
  return unconfirmed.filter((id) => doomed.has(id));
}
