import { backupInfoOf } from "../list.js";
import { type LogObject, withdrawalOf } from "../repository/log-object.js";
import { type Manifest, manifestNameOf, nameOf } from "../repository/manifest.js";
import { writeMarker } from "../repository/markers.js";
import { MARKS, parseMarkName } from "../repository/marks.js";
import {
  ABANDONED,
  CUTS,
  type Cut,
  cutName,
  DONE,
  type Marker,
  parseCut,
  readMarkers,
} from "../repository/pruning-marks.js";
import { sortOutMarks } from "../repository/real-marks.js";
import type { Access } from "../repository/repository.js";
import type { Needs } from "./needs.js";
import type { PruneResult } from "./prune.js";
import type { Survey } from "./survey.js";

/** A backup that was held up for longer than this, after its control record was removed, fails by that. */
const MARKER_LIFE_MS = 30 * 86_400_000;
/** Only the latest backups can still have a request on its way, so few finished ones need a marker. */
const DONE_MARKERS = 8;

/** What a prune's tombstones say. It removes no more than that. */
export interface Proposal {
  readonly backups: readonly string[];
  /** By timeline. */
  readonly logThrough: ReadonlyMap<string, number>;
}

export type Swept = Omit<PruneResult, "displaced">;

/** The deletions of one prune, in an order that leaves all that is listed whole at each step. */
export class Sweep {
  readonly #access: Access;
  readonly #survey: Survey;
  readonly #doomed: ReadonlySet<string>;
  readonly #removed: readonly Manifest[];
  readonly #cuts: readonly Cut[];
  /** Cuts that spare the doomed backups' own log. They end the ranges that only those explain. */
  readonly #firstCuts: readonly Cut[];
  /** Timelines of which nothing stays. */
  readonly #ended: readonly string[];
  readonly #log: readonly LogObject[];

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
    this.#cuts = history.timelines
      .flatMap((each) => (needs.needsLogOf(each.id) ? needs.cutsOf(each) : []))
      .filter(proposed);
    this.#firstCuts = history.timelines
      .filter(({ backups }) =>
        backups.slice(1).some((each) => doomed.has(each.id) && isReliedOn(each)),
      )
      .flatMap((each) => needs.cutsOf(each, each.backups))
      .filter(proposed);
    const counted = new Set(history.timelines.flatMap(({ log }) => log));
    this.#log = history.listedLog.filter(
      (object) =>
        this.#isCut(object.timeline, object.first, object.end.position) ||
        (doomed.has(object.backup ?? "") && !counted.has(object)),
    );
  }

  result(dryRun: boolean): Swept {
    const { history, folders } = this.#survey;
    const objects = [...this.#log, ...[...this.#doomed].flatMap((id) => folders.get(id) ?? [])];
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
    await this.#cutLog();
    // The control record goes last: until then it tells the next prune what the folder was.
    for (const id of this.#doomed) {
      const folder = this.#survey.folders.get(id) ?? [];
      await this.#remove(folder.filter(({ name }) => name !== nameOf.control(id)));
      await this.#remove([{ name: nameOf.control(id) }]);
    }
    await this.#clearMarkers(now);
  }

  /** Once a withdrawn object is gone, nothing says which marks to doubt. */
  async #removeWithdrawnMarks(): Promise<void> {
    const { history } = this.#survey;
    const ids = new Set(history.leftovers.withdrawn.map(({ timeline }) => timeline));
    for (const timeline of history.timelines.filter(({ id }) => ids.has(id))) {
      const { withdrawn } = await sortOutMarks(this.#access, history, timeline);
      await this.#access.vault.objects.delete(withdrawn);
    }
  }

  async #unpublish(now: number): Promise<void> {
    const { history, unfinished } = this.#survey;
    const { abandoned, publications } = history.leftovers;
    const { vault } = this.#access;
    for (const { id, control } of unfinished.filter(({ id }) => this.#doomed.has(id))) {
      if (!control) continue;
      if (!abandoned.has(id)) await vault.createJson(`${ABANDONED}${id}-${now}`, {});
      // It may have been published since, to no effect.
      await vault.objects.delete([
        nameOf.manifest(control.timeline, control.state.point.position, id),
      ]);
    }
    await this.#record(this.#firstCuts);
    // Children before their parents, and each receipt before its manifest.
    for (const [index, backup] of this.#removed.toReversed().entries()) {
      const done = publications.some(({ id, receipt }) => id === backup.id && receipt);
      if (!done || index < DONE_MARKERS || backup.gapAfter !== undefined)
        await vault.createJson(`${ABANDONED}${backup.id}-${now}${done ? DONE : ""}`, {});
      await vault.objects.delete([nameOf.receipt(backup)]);
      await vault.objects.delete([manifestNameOf(backup)]);
    }
    const gone = [...history.unreadable, ...publications.filter(({ id }) => abandoned.has(id))].map(
      ({ receipt, name }) => (receipt ? [receipt, name] : [name]),
    );
    for (const name of gone.flat()) await vault.objects.delete([name]);
  }

  async #cutLog(): Promise<void> {
    const { objects } = this.#access.vault;
    const { history } = this.#survey;
    const { logReceipts, withdrawn } = history.leftovers;
    await this.#record(this.#cuts);
    await this.#remove([...this.#log, ...withdrawn]);
    await objects.delete(withdrawn.map(({ name }) => withdrawalOf(name)));
    const marks = (await objects.list(MARKS)).filter(({ name }) => {
      // A snapshot can stand on a cut's last position, so a mark there stays.
      const mark = parseMarkName(name);
      return mark && this.#isCut(mark.timeline, mark.position, mark.position + 1);
    });
    const receipts = logReceipts.filter(
      ({ timeline, end }) =>
        this.#ended.includes(timeline) ||
        logReceipts.some((each) => each.timeline === timeline && each.end.position > end.position),
    );
    await this.#remove([...marks, ...receipts]);
    const within = (outer: Cut, cut: Cut): boolean => holds(outer, cut) && !holds(cut, outer);
    const narrower = [...history.timelines.flatMap(({ cuts }) => cuts), ...this.#firstCuts].filter(
      (cut) => this.#cuts.some((outer) => within(outer, cut)),
    );
    await objects.delete(narrower.map(cutName));
    for (const id of this.#ended)
      await this.#remove(
        (await objects.list(`${CUTS}${id}/`)).filter(({ name }) => parseCut(name)),
      );
  }

  /** Another prune's tombstone goes once there is nothing left for it to announce. */
  async #clearMarkers(now: number): Promise<void> {
    const { vault } = this.#access;
    const { history, folders, tombstones } = this.#survey;
    const isOld = ({ time }: Marker): boolean => time < now - MARKER_LIFE_MS;
    const isSpent = async ({ id, last }: Marker): Promise<boolean> => {
      if (last !== undefined) return !history.find(id) || this.#isCut(id, last, last);
      if (folders.has(id)) return this.#doomed.has(id);
      return (await vault.objects.sizeOf(nameOf.control(id))) === undefined;
    };
    const markers = (await readMarkers(vault, ABANDONED)).sort((a, b) => b.time - a.time);
    const surplus = markers.filter(({ name }) => name.endsWith(DONE)).slice(DONE_MARKERS);
    const spent = markers.filter((each) => isOld(each) || surplus.includes(each));
    for (const each of tombstones) if (isOld(each) || (await isSpent(each))) spent.push(each);
    await this.#remove(spent);
  }

  async #record(cuts: readonly Cut[]): Promise<void> {
    const { timelines } = this.#survey.history;
    const known = new Set(timelines.flatMap((timeline) => timeline.cuts.map(cutName)));
    for (const name of cuts.map(cutName))
      if (!known.has(name)) await writeMarker(this.#access.vault, name);
  }

  #remove(objects: readonly { readonly name: string }[]): Promise<void> {
    return this.#access.vault.objects.delete(objects.map(({ name }) => name));
  }

  #isCut(timeline: string, first: number, last: number): boolean {
    const cuts = [...this.#cuts, ...(this.#survey.history.find(timeline)?.cuts ?? [])];
    return (
      this.#ended.includes(timeline) || cuts.some((cut) => holds(cut, { timeline, first, last }))
    );
  }
}

function holds(outer: Cut, { timeline, first, last }: Cut): boolean {
  return outer.timeline === timeline && outer.first <= first && last <= outer.last;
}

/** Earlier backups' ranges rest on one that explains a gap, or has an unlogged load. */
function isReliedOn({ gapAfter, dataSets }: Manifest): boolean {
  return gapAfter !== undefined || dataSets.some(({ origin }) => origin !== undefined);
}
