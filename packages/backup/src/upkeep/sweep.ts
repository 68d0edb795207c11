import type { ObjectInfo } from "@stillopen/core";
import { hasVersioning } from "@stillopen/objects/internal";
import { type BackupInfo, backupInfoOf } from "../list.js";
import { type LogObject, parseLogName } from "../repository/log-object.js";
import { confirmedIn, type Manifest, manifestNameOf, nameOf } from "../repository/manifest.js";
import { MARKS, parseMarkName } from "../repository/marks.js";
import { sortOutMarks } from "../repository/real-marks.js";
import { type Cut, type Removal, removalsOf } from "../repository/removal-record.js";
import { readRemovals, writeRemoval } from "../repository/removals.js";
import type { Access } from "../repository/repository.js";
import { isUnlogged } from "../unlogged.js";
import type { Needs } from "./needs.js";
import type { Survey } from "./survey.js";
import { withSizes } from "./survey-checks.js";

/** A backup that was held up for longer than this, after its control record was removed, fails by that. */
const RECORD_LIFE_MS = 30 * 86_400_000;
/** Only the latest backups can still have a request on its way, so few finished ones need a removal record. */
const FINISHED_RECORDS = 8;

/** What a prune has proposed. It removes no more than that. */
export interface Proposal {
  readonly backups: readonly string[];
  /** By timeline. */
  readonly logThrough: ReadonlyMap<string, number>;
}

export interface Swept {
  readonly kept: readonly BackupInfo[];
  readonly removed: readonly BackupInfo[];
  /** Backups that were never finished. */
  readonly abandoned: number;
  readonly logObjects: number;
  readonly bytes: number;
  readonly dryRun: boolean;
}

/** The deletions of one prune, in an order that leaves all that is listed whole at each step (invariant 3). */
export class Sweep {
  /** Whether `run` has deleted anything that a bundle can have. */
  hasRemoved = false;
  readonly #access: Access;
  readonly #survey: Survey;
  readonly #doomed: ReadonlySet<string>;
  readonly #removed: readonly Manifest[];
  readonly #cuts: readonly Cut[];
  /** The highest position in any of those. Most of the log lies past it. */
  readonly #lastCut: number;
  /** Cuts that spare the doomed backups' own log. They end the ranges that only those explain. */
  readonly #firstCuts: readonly Cut[];
  /** Timelines of which nothing stays. */
  readonly #ended: readonly string[];
  readonly #log: readonly LogObject[];
  readonly #pieces: readonly ObjectInfo[];
  readonly #recorded: Cut[] = [];

  constructor(access: Access, found: Survey, needs: Needs, proposal: Proposal) {
    const { history, unfinished } = found;
    const doomed = new Set(proposal.backups.filter((id) => !needs.backups.has(id)));
    const proposed = ({ timeline, last }: Cut): boolean =>
      last <= (proposal.logThrough.get(timeline) ?? 0);
    this.#access = access;
    this.#survey = found;
    this.#doomed = doomed;
    this.#removed = history.backups.filter(({ id }) => doomed.has(id));
    const touched = [
      ...this.#removed,
      ...unfinished.flatMap(({ id, control }) => (control && doomed.has(id) ? [control] : [])),
    ];
    this.#ended = [...new Set(touched.map(({ timeline }) => timeline))].filter(
      (id) => !needs.needsLogOf(id),
    );
    // A timeline has no log from before its first backup, and a cut of that alone is not worth a second survey.
    const isIdle = ({ timeline, first, last }: Cut): boolean =>
      doomed.size === 0 &&
      first === 1 &&
      history.find(timeline)?.cuts.length === 0 &&
      !history.listedLog.some((each) => each.first <= last && each.timeline === timeline) &&
      !found.pieces.some((each) => each.position <= last && each.timeline === timeline);
    this.#cuts = history.timelines
      .flatMap((each) => (needs.needsLogOf(each.id) ? needs.cutsOf(each) : []))
      .filter((cut) => proposed(cut) && !isIdle(cut));
    this.#lastCut = this.#cuts.reduce((most, { last }) => Math.max(most, last), 0);
    // The oldest counts too: a backup that was held up can still be published before it.
    this.#firstCuts = history.timelines
      .filter(({ backups }) => backups.some((each) => doomed.has(each.id) && isReliedOn(each)))
      .flatMap((each) => needs.cutsOf(each, each.backups))
      .filter(proposed);
    // Only log that was written for a backup can be listed and not count.
    const isOfDoomed = ({ backup }: LogObject): boolean =>
      backup !== undefined && doomed.has(backup);
    const counted = new Set(
      doomed.size > 0 ? history.timelines.flatMap(({ log }) => log.filter(isOfDoomed)) : [],
    );
    const lastCut = history.timelines
      .flatMap(({ cuts }) => cuts)
      .reduce(
        (most, { last }) => Math.max(most, last),
        this.#ended.length > 0 ? Infinity : this.#lastCut,
      );
    this.#log = history.listedLog.filter(
      (object) =>
        (object.first <= lastCut &&
          this.#isCut(object.timeline, object.first, object.end.position)) ||
        (isOfDoomed(object) && !counted.has(object)),
    );
    // A backup that is about to rely on a piece sees only the proposal or the cut (invariant 10).
    this.#pieces = found.pieces.filter(
      ({ timeline, position }) =>
        history.find(timeline)?.isCut(position, position) ||
        (this.#isCut(timeline, position, position) &&
          proposed({ timeline, first: position, last: position })),
    );
  }

  /** Whether it only clears up after others, and takes no backup or log that still counts. */
  get takesNothing(): boolean {
    const { history } = this.#survey;
    return (
      this.#doomed.size === 0 &&
      this.#cuts.every(({ timeline, first, last }) => history.find(timeline)?.isCut(first, last))
    );
  }

  /** Comes before `run`, since it asks for the sizes of what is to go. */
  async result(dryRun: boolean): Promise<Swept> {
    const { history, folders } = this.#survey;
    const copies = [...this.#doomed].flatMap((id) => folders.get(id) ?? []);
    const objects = await withSizes(this.#access.vault, [...this.#log, ...this.#pieces, ...copies]);
    return {
      kept: history.backups.filter(({ id }) => !this.#doomed.has(id)).map(backupInfoOf),
      removed: this.#removed.map(backupInfoOf),
      abandoned: this.#survey.unfinished.filter(({ id }) => this.#doomed.has(id)).length,
      logObjects: this.#log.length,
      bytes: objects.reduce((sum, { size }) => sum + size, 0),
      dryRun,
    };
  }

  async run(now: number): Promise<void> {
    await this.#removeWithdrawnMarks();
    await this.#unpublish(now);
    await this.#cutLog(now);
    // The control record goes last: until then it tells the next prune what the folder was.
    for (const id of this.#doomed) {
      const folder = this.#survey.folders.get(id) ?? [];
      await this.#remove(folder.filter(({ name }) => name !== nameOf.control(id)));
      await this.#remove([{ name: nameOf.control(id) }]);
    }
    await this.#clearRecords(now);
  }

  /** Once a withdrawn object is gone, nothing says which marks to doubt. */
  async #removeWithdrawnMarks(): Promise<void> {
    const { history } = this.#survey;
    const ids = new Set(history.leftovers.withdrawn.map(({ timeline }) => timeline));
    for (const timeline of history.timelines.filter(({ id }) => ids.has(id))) {
      const { withdrawn } = await sortOutMarks(this.#access, history, timeline);
      await this.#remove(withdrawn.map((name) => ({ name })));
    }
  }

  async #unpublish(now: number): Promise<void> {
    const { history, unfinished } = this.#survey;
    const { abandoned, publications } = history.leftovers;
    const { vault } = this.#access;
    for (const { id, control } of unfinished.filter(({ id }) => this.#doomed.has(id))) {
      if (!control) continue;
      if (!abandoned.has(id)) await writeRemoval(vault, { of: "backup", id, finished: false }, now);
      // It may have been published since, to no effect.
      await vault.objects.delete([
        nameOf.manifest(control.timeline, control.state.point.position, id),
      ]);
    }
    await this.#record(this.#firstCuts, now);
    const confirmed = confirmedIn(publications);
    // Read as of a time, a bucket that does not date its deletes shows the manifest again, and this record too.
    const mayComeBack = hasVersioning(vault.objects.driver.objects);
    // Children before their parents, and each receipt before its manifest.
    for (const [index, backup] of this.#removed.toReversed().entries()) {
      const finished = confirmed.has(backup.id);
      if (!finished || mayComeBack || index < FINISHED_RECORDS || backup.gapAfter !== undefined)
        await writeRemoval(vault, { of: "backup", id: backup.id, finished }, now);
      await vault.objects.delete([nameOf.receipt(backup)]);
      await vault.objects.delete([manifestNameOf(backup)]);
    }
    const gone = [...history.unreadable, ...publications.filter(({ id }) => abandoned.has(id))].map(
      ({ receipt, name }) => (receipt ? [receipt, name] : [name]),
    );
    for (const name of gone.flat()) await this.#remove([{ name }]);
  }

  async #cutLog(now: number): Promise<void> {
    const { objects } = this.#access.vault;
    const { history } = this.#survey;
    const { logReceipts } = history.leftovers;
    await this.#record(this.#cuts, now);
    await this.#remove(this.#log);
    await this.#remove(this.#pieces);
    await this.#removeWithdrawn();
    const marks = (await objects.listPart(MARKS, { namesOnly: true })).filter(({ name }) => {
      // A snapshot can stand on a cut's last position, so a mark there stays.
      const mark = parseMarkName(name);
      return mark && this.#isCut(mark.timeline, mark.position, mark.position + 1);
    });
    // They are sorted with each timeline's furthest first.
    const receipts = logReceipts.filter(
      ({ timeline }, index) =>
        this.#ended.includes(timeline) || logReceipts[index - 1]?.timeline === timeline,
    );
    await this.#remove([...marks, ...receipts]);
    const within = (outer: Cut, cut: Cut): boolean => holds(outer, cut) && !holds(cut, outer);
    const { genuine: final } = await readRemovals(this.#access.vault, "final");
    await this.#remove([
      ...removalsOf("log", final).filter(
        (cut) =>
          this.#ended.includes(cut.timeline) || this.#cuts.some((outer) => within(outer, cut)),
      ),
      ...removalsOf("earlier-terms", final).filter(({ timeline }) =>
        this.#ended.includes(timeline),
      ),
    ]);
  }

  /** What was taken back stays until the archive has passed it, since it tells its source so (invariant 7). */
  async #removeWithdrawn(): Promise<void> {
    const { history } = this.#survey;
    const { withdrawn, removals } = history.leftovers;
    const isPassed = ({ timeline, end }: LogObject): boolean =>
      this.#ended.includes(timeline) || end.position < (history.find(timeline)?.head ?? Infinity);
    const passed = new Set(withdrawn.filter(isPassed).map(({ name }) => name));
    const uploads = removalsOf("upload", removals).filter(
      ({ objects }) =>
        objects.some((name) => passed.has(name)) &&
        objects.flatMap((name) => parseLogName(name) ?? []).every(isPassed),
    );
    // By the records' names too: an object that the listing missed would count again without its record.
    await this.#access.vault.objects.delete([
      ...new Set([...passed, ...uploads.flatMap(({ objects }) => objects)]),
    ]);
    await this.#remove(uploads);
  }

  /** Deletes the removal records that have nothing left to say, other prunes' proposals among them. */
  async #clearRecords(now: number): Promise<void> {
    const { vault } = this.#access;
    const { history, folders, proposals } = this.#survey;
    const isOld = ({ time }: Removal): boolean => time < now - RECORD_LIFE_MS;
    const { genuine: final } = await readRemovals(vault, "final");
    const backups = removalsOf("backup", final).sort((a, b) => b.time - a.time);
    const surplus = new Set(backups.filter(({ finished }) => finished).slice(FINISHED_RECORDS));
    // Whoever these took log back from has long since seen the later term, whose record covers the rest.
    const allTerms = removalsOf("earlier-terms", history.leftovers.removals);
    const terms = allTerms.filter(
      (each) =>
        isOld(each) &&
        allTerms.some(({ timeline, term }) => timeline === each.timeline && term > each.term),
    );
    const spent: Removal[] = [
      ...backups.filter((each) => isOld(each) || surplus.has(each)),
      ...terms,
    ];

    const isSpent = async (proposal: Removal): Promise<boolean> => {
      if (proposal.of === "log")
        return (
          !history.find(proposal.timeline) ||
          this.#isCut(proposal.timeline, proposal.last, proposal.last)
        );
      if (proposal.of !== "backup") return false;
      if (folders.has(proposal.id)) return this.#doomed.has(proposal.id);
      return (await vault.objects.sizeOf(nameOf.control(proposal.id))) === undefined;
    };
    for (const each of proposals) if (isOld(each) || (await isSpent(each))) spent.push(each);
    await this.#remove(spent);
  }

  async #record(cuts: readonly Cut[], now: number): Promise<void> {
    for (const cut of cuts) {
      const known = [...(this.#survey.history.find(cut.timeline)?.cuts ?? []), ...this.#recorded];
      if (known.some((each) => holds(each, cut) && holds(cut, each))) continue;
      await writeRemoval(this.#access.vault, { of: "log", ...cut }, now);
      this.#recorded.push(cut);
    }
  }

  #remove(objects: readonly { readonly name: string }[]): Promise<void> {
    this.hasRemoved ||= objects.length > 0;
    return this.#access.vault.objects.delete(objects.map(({ name }) => name));
  }

  #isCut(timeline: string, first: number, last: number): boolean {
    return (
      this.#ended.includes(timeline) ||
      this.#survey.history.find(timeline)?.isCut(first, last) ||
      (last <= this.#lastCut &&
        this.#cuts.some(
          (cut) => cut.timeline === timeline && cut.first <= first && last <= cut.last,
        ))
    );
  }
}

function holds(outer: Cut, { timeline, first, last }: Cut): boolean {
  return outer.timeline === timeline && outer.first <= first && last <= outer.last;
}

/** Earlier backups' ranges rest on one that explains a gap, or has an unlogged load. */
function isReliedOn({ gapAfter, dataSets }: Manifest): boolean {
  return gapAfter !== undefined || dataSets.some(isUnlogged);
}
