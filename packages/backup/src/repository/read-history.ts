import {
  isStillOpenError,
  type ObjectInfo,
  padded,
  type StillOpenError,
} from "@stillopen/core/internal";
import {
  damagedObject,
  forEachInSlices,
  readAhead,
  sortedInSlices,
  type Vault,
} from "@stillopen/objects/internal";
import { awaitsGroup } from "./groups.js";
import { History, type Unreadable } from "./history.js";
import { ARCHIVE, compareLog, type LogObject, logFolderOf, parseLogName } from "./log-object.js";
import {
  confirmedIn,
  type LogReceipt,
  MANIFESTS,
  type Manifest,
  manifestSchema,
  nameOf,
  type Publication,
  parseLogReceipt,
  parsePublication,
  RECEIPTS,
} from "./manifest.js";
import { bundleMarks } from "./marks.js";
import { removalsOf } from "./removal-record.js";
import {
  bundleRemovals,
  doomedBackups,
  openFormat1,
  readRemovals,
  sealedNames,
  withdrawalsIn,
} from "./removals.js";
import { isDamage, SmallObjects } from "./small-objects.js";
import { type Archive, Timeline } from "./timeline.js";

const LISTINGS_BEFORE_DAMAGE = 3;
const PARALLEL_LISTINGS = 8;
/** How much earlier than the log that is wanted a listing starts, to show the object that runs into it. */
const LEAD_IN_MS = 60 * 60_000;

const manifests = new SmallObjects("manifests", manifestSchema, isDamage);

/** How much to read. The default is every name, and no log object's size. */
export interface HistoryScope {
  /**
   * Lists only the log that restores this position and later ones, which is that since the last backup
   * before it. Infinity stands for the latest point. Backups and heads are all there even so.
   */
  readonly from?: number | undefined;
  /**
   * The whole log as it was listed a moment ago, of which only the part since each timeline's last backup is listed
   * again. If anyone has come to need other log before that, it shows as a hole, and so all is listed.
   */
  readonly knownLog?: readonly LogObject[] | undefined;
  readonly sizes?: boolean | undefined;
  /** Reads every manifest and removal record itself, and no copy of it. */
  readonly afresh?: boolean | undefined;
}

/** `top` is the repository's, where `vault` is one source's part of it. */
export async function readHistory(
  vault: Vault,
  scope: HistoryScope = {},
  top: Vault = vault,
): Promise<History> {
  for (let listings = 1; ; listings++) {
    const { history, outdated } = await readOnce(
      vault,
      top,
      listings === 1 ? scope : { ...scope, from: undefined, knownLog: undefined },
    );
    // A listing is no snapshot: beside a compaction or a prune it can miss both old and new.
    const whole = !outdated && history.timelines.every((timeline) => timeline.holes().length === 0);
    if (whole || listings === LISTINGS_BEFORE_DAMAGE) return history;
  }
}

/** Brings the bundles up to date. They only save reads, so a failure here does not count. */
export async function renewBundles(vault: Vault, mayDelete: boolean): Promise<void> {
  try {
    await manifests.bundle(vault, await listManifests(vault), mayDelete);
    await bundleMarks(vault, mayDelete);
    await bundleRemovals(vault, mayDelete);
  } catch (error) {
    if (!isStillOpenError(error)) throw error;
  }
}

/** `outdated` if something listed was pruned before it was read: what replaced it may not be listed. */
async function readOnce(
  vault: Vault,
  top: Vault,
  scope: HistoryScope,
): Promise<{ history: History; outdated: boolean }> {
  // In the opposite order to the writes, so that each listing has all that the ones before it rely on.
  const receipts = await vault.objects.listPart(RECEIPTS, { namesOnly: true });
  const published = await readPublished(vault, top, receipts, scope.afresh);
  const { logReceipts, unopened } = await logReceiptsIn(vault, receipts);
  const { knownLog, from = knownLog && Number.POSITIVE_INFINITY } = scope;
  const windows = from === undefined ? undefined : windowsOf(published, from);
  const { objects: listed, others } = await listArchive(vault, windows, scope.sizes);
  const isBeforeWindow = ({ timeline, first }: LogObject): boolean =>
    first < (windows?.get(timeline)?.start ?? Infinity);
  const objects = knownLog && windows ? knownLog.filter(isBeforeWindow).concat(listed) : listed;
  const inArchive = await openFormat1(vault, ARCHIVE, others);
  const final = await readRemovals(vault, "final", {
    quick: scope.from !== undefined,
    afresh: scope.afresh,
  });

  const removals = [...inArchive.genuine, ...final.genuine];
  const isWithdrawn = withdrawalsIn(removals);
  const [log, withdrawn]: [LogObject[], LogObject[]] = [[], []];
  await forEachInSlices(objects, (object) => (isWithdrawn(object) ? withdrawn : log).push(object));
  const removed = removalsOf("backup", removals);
  const abandoned = new Set(removed.map(({ id }) => id));
  const counts = ({ id }: { id: string }): boolean => !abandoned.has(id);
  const [backups, unreadable] = [
    published.backups.filter(counts),
    published.unreadable.filter(counts),
  ];
  // Until a prune has cut a finished backup's log, earlier backups' ranges may run through it.
  const vouched = [...removed.filter(({ finished }) => finished), ...unreadable].map(
    ({ id }) => id,
  );

  const [logOf, cutsOf, receiptsOf] = [
    byTimeline(log),
    byTimeline(removalsOf("log", removals)),
    byTimeline(logReceipts),
  ];
  const build = (some: readonly Manifest[]): Timeline[] =>
    [...byTimeline(some)].map(([id, own]) =>
      timelineOf(id, own, vouched, {
        log: logOf.get(id) ?? [],
        cuts: cutsOf.get(id) ?? [],
        receipts: receiptsOf.get(id) ?? [],
        listedAfter: knownLog ? 0 : windows?.get(id)?.after,
      }),
    );
  const timelines = build(backups);
  const { publications } = published;
  const doubtful = await doubtfulOf(vault, publications);
  const firm = doubtful.size > 0 ? build(backups.filter(({ id }) => !doubtful.has(id))) : timelines;
  const history = new History(timelines, firm, unreadable, log, {
    removals,
    abandoned,
    awaitingGroup: published.awaitingGroup,
    withoutControl: published.withoutControl,
    publications,
    logReceipts,
    withdrawn,
    unopened: [...published.strays, ...unopened, ...inArchive.unopened, ...final.unopened],
  });
  return {
    history,
    outdated:
      published.outdated ||
      published.withoutControl.size > 0 ||
      inArchive.outdated ||
      !publications.every(counts),
  };
}

interface Published {
  /** Every manifest that a listing has shown, itself or by its receipt. */
  readonly publications: readonly Publication[];
  readonly backups: readonly Manifest[];
  readonly unreadable: readonly Unreadable[];
  /** Named like manifests, of backups that never were. */
  readonly strays: readonly string[];
  readonly awaitingGroup: ReadonlySet<string>;
  readonly withoutControl: ReadonlySet<string>;
  readonly outdated: boolean;
}

async function listManifests(vault: Vault): Promise<ObjectInfo[]> {
  return (await vault.objects.listPart(MANIFESTS, { namesOnly: true })).filter(
    ({ name }) => parsePublication(name)?.name === name,
  );
}

async function readPublished(
  vault: Vault,
  top: Vault,
  receipts: readonly ObjectInfo[],
  afresh: boolean | undefined,
): Promise<Published> {
  const listed = await listManifests(vault);
  const { values, failures } = await manifests.read(vault, MANIFESTS, listed, afresh);
  const byName = new Map<string, Publication>();
  for (const { name } of [...listed, ...receipts]) {
    const publication = parsePublication(name);
    if (publication) byName.set(publication.name, publication);
  }
  const [backups, unreadable]: [Manifest[], Unreadable[]] = [[], []];
  const [strays, awaitingGroup, withoutControl] = [
    [] as string[],
    new Set<string>(),
    new Set<string>(),
  ];
  const hasControl = async (id: string): Promise<boolean> =>
    (await vault.objects.sizeOf(nameOf.control(id))) !== undefined;
  let outdated = false;
  for (const publication of byName.values()) {
    const { name, receipt } = publication;
    try {
      if (failures.has(name)) throw failures.get(name);
      const manifest = values.get(name) ?? (await vault.readJson(name, manifestSchema));
      if (manifest && !receipt && (await awaitsGroup(top, manifest))) {
        byName.delete(name);
        awaitingGroup.add(manifest.id);
      } else if (manifest && !receipt && !(await hasControl(manifest.id))) {
        withoutControl.add(manifest.id);
      } else if (manifest) backups.push(manifest);
      // Prune deletes the receipt first, so a manifest that has left its receipt behind was not pruned.
      else if (receipt && (await vault.objects.sizeOf(receipt)) !== undefined)
        throw damagedObject(vault.named(name), "is missing");
      else outdated = true;
    } catch (error) {
      if (!isDamage(error)) throw error;
      // Every backup writes its control record first, so with neither that nor a receipt there was none.
      if (!receipt && !(await hasControl(publication.id))) {
        byName.delete(name);
        strays.push(name);
      } else unreadable.push({ ...publication, error: error as StillOpenError });
    }
  }
  return {
    publications: [...byName.values()],
    backups,
    unreadable,
    strays,
    awaitingGroup,
    withoutControl,
    outdated,
  };
}

/** The part of a timeline's log that is listed. All after `after` is wanted, and `start` is well before. */
interface Window {
  readonly start: number;
  readonly after: number;
}

/** By timeline. Undefined where the whole archive may as well be listed. */
function windowsOf(
  { backups, publications, unreadable }: Published,
  from: number,
): Map<string, Window> | undefined {
  const confirmed = confirmedIn(publications);
  const windows = new Map<string, Window>();
  for (const [timeline, own] of byTimeline(backups)) {
    const highest = (some: readonly Manifest[], of: (each: Manifest) => number): number =>
      some.reduce((most, each) => Math.max(most, of(each)), 0);
    const bases = own.filter(
      ({ id, chosen, end }) => confirmed.has(id) && !chosen && end.position <= from,
    );
    const baseEnd = highest(bases, ({ end }) => end.position);
    const { position: after, time } = own
      .flatMap(({ recoveryTime, end }) => (end.position >= baseEnd ? [recoveryTime] : []))
      .reduce((a, b) => (b.position < a.position ? b : a));
    const earlier = own.filter(
      ({ recoveryTime: each }) => each.position < after && each.time <= time - LEAD_IN_MS,
    );
    const start = highest(earlier, ({ recoveryTime }) => recoveryTime.position);
    windows.set(timeline, { start, after: start > 0 ? after : 0 });
  }
  return unreadable.length === 0 && [...windows.values()].some(({ start }) => start > 0)
    ? windows
    : undefined;
}

/** The log objects, and whatever else lies among them. */
async function listArchive(
  vault: Vault,
  windows: ReadonlyMap<string, Window> | undefined,
  sizes: boolean | undefined,
): Promise<{ objects: LogObject[]; others: ObjectInfo[] }> {
  const parts: { prefix: string; after: string }[] = windows
    ? [...windows].map(([timeline, { start }]) => ({
        prefix: logFolderOf(timeline),
        after: padded(start),
      }))
    : [{ prefix: ARCHIVE, after: "" }];
  const [objects, others]: [LogObject[], ObjectInfo[]] = [[], []];
  for await (const listed of readAhead(parts, PARALLEL_LISTINGS, ({ prefix, after }) =>
    vault.objects.listPart(prefix, { after, namesOnly: !sizes, unsorted: true }),
  )) {
    await forEachInSlices(listed, (info) => {
      const object = parseLogName(info.name, info.size);
      if (object) objects.push(object);
      else others.push(info);
    });
  }
  // As their names would sort, in a fraction of the time.
  return { objects: await sortedInSlices(objects, compareLog), others };
}

/** Decides which log counts. `vouched` are backups that were published, though their manifests are gone or damaged. */
function timelineOf(
  id: string,
  backups: readonly Manifest[],
  vouched: readonly string[],
  archive: Archive,
): Timeline {
  const published = new Set([...vouched, ...backups.map((each) => each.id)]);
  const isSure = ({ backup }: LogObject): boolean => !backup || published.has(backup);
  const all = new Timeline(id, backups, archive);
  if (all.log.every(isSure)) return all;

  // The rest may be a forked copy's, or about to be swept. It counts only where a backup shows,
  // by lacking it, that it was joined while its own backup stood.
  const sure = all.withLog(isSure);
  const lacking = backups.filter(
    ({ recoveryTime: { position }, end }) =>
      position >= all.listedAfter && !sure.hasLog(position, end.position),
  );
  const isNeeded = ({ first, end }: LogObject): boolean =>
    lacking.some((each) => first <= each.end.position && end.position > each.recoveryTime.position);
  return all.withLog((object) => isSure(object) || isNeeded(object));
}

/** Only each timeline's furthest receipt says anything, so only that one has to be genuine. */
async function logReceiptsIn(
  vault: Vault,
  listed: readonly ObjectInfo[],
): Promise<{ logReceipts: LogReceipt[]; unopened: string[] }> {
  const [logReceipts, unopened]: [LogReceipt[], string[]] = [[], []];
  for (const receipt of listed.toReversed().flatMap(({ name }) => parseLogReceipt(name) ?? [])) {
    const { name, timeline } = receipt;
    const isOutdone = logReceipts.at(-1)?.timeline === timeline;
    const found = isOutdone
      ? undefined
      : await sealedNames.read(vault, RECEIPTS + timeline, [{ name }]);
    if (!found || found.values.has(name)) logReceipts.push(receipt);
    else unopened.push(...found.failures.keys());
  }
  return { logReceipts, unopened };
}

/**
 * The backups whose manifests may have come after a prune's last look. One with a receipt has seen no
 * proposal to remove it, and a prune that proposes that after this look will see the manifest (invariant 5).
 */
async function doubtfulOf(
  vault: Vault,
  publications: readonly Publication[],
): Promise<Set<string>> {
  const confirmed = confirmedIn(publications);
  const unconfirmed = publications.flatMap(({ id }) => (confirmed.has(id) ? [] : [id]));
  const doomed = unconfirmed.length > 0 ? await doomedBackups(vault) : undefined;
  return new Set(unconfirmed.filter((id) => doomed?.has(id)));
}

function byTimeline<T extends { readonly timeline: string }>(all: readonly T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const each of all) {
    const group = groups.get(each.timeline);
    if (group) group.push(each);
    else groups.set(each.timeline, [each]);
  }
  return groups;
}
