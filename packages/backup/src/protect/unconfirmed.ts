import { type Point, padded } from "@stillopen/core/internal";
import type { Vault } from "@stillopen/objects";
import { leadsTo } from "../backup/admission.js";
import { type LogObject, logFolderOf, parseLogName } from "../repository/log-object.js";
import { openFormat1, readRemovals, withdrawalsIn } from "../repository/removals.js";
import type { OpenSource } from "../sources/open-source.js";
import type { Coverage } from "./coverage.js";

/** What one listing has shown of a shipper's unconfirmed objects. */
export interface Findings {
  /** Whether they, and the object that they follow, are all there. */
  readonly intact: boolean;
  /** Those of them that did not arrive as they were sent. */
  readonly garbled: readonly LogObject[];
  /** What else counts among them or after them, apart from the log of unpublished backups. */
  readonly others: readonly LogObject[];
  /** Those of the others that end at a commit which is not this source's. */
  readonly forked: readonly LogObject[];
}

/** The log objects that a shipper has written since it last listed the end of the archive. */
export class Unconfirmed {
  /** What the repository had before them. */
  readonly base: Coverage;
  readonly objects: LogObject[] = [];
  /** The source may retire its log up to `#pinned`. These are the stamps of its batches, by position. */
  readonly #stamps = new Map<number, string>();
  #pinned: Point;

  constructor(base: Coverage) {
    this.base = base;
    this.#pinned = base.end;
  }

  get end(): Point {
    return this.objects.at(-1)?.end ?? this.base.end;
  }

  get batches(): number {
    return this.#stamps.size;
  }

  /** Comes before the source is let off keeping these batches, since a fork is told by their stamps. */
  remember(batchEnds: readonly Point[]): void {
    for (const { position, stamp } of batchEnds) this.#stamps.set(position, stamp);
    this.#pinned = batchEnds.at(-1) ?? this.#pinned;
  }

  /** One listing, unless it shows something unexpected or the base is a backup with no log. */
  async examine(vault: Vault, session: OpenSource): Promise<Findings> {
    const { timeline, newest, end: start } = this.base;
    const anchor = parseLogName(newest);
    const [from, to] = [padded(anchor?.first ?? start.position + 1), padded(this.end.position + 1)];
    // The digits that they share narrow the listing even where a driver ignores `after`.
    let shared = from.length;
    while (!to.startsWith(from.slice(0, shared))) shared--;
    const prefix = logFolderOf(timeline.id) + from.slice(0, shared);
    const listed = await vault.objects.listPart(prefix, { after: from.slice(shared) });
    const sizes = new Map(listed.map(({ name, size }) => [name, size]));
    const hasBase = anchor ? sizes.has(newest) : (await vault.objects.sizeOf(newest)) !== undefined;

    const own = new Set(this.objects.map(({ name }) => name));
    // No look shows what a failed backup left, so giving way to that would never end.
    let others = listed
      .flatMap(({ name }) => (own.has(name) ? [] : (parseLogName(name) ?? [])))
      .filter(({ backup, end }) => !backup && end.position > start.position);
    if (others.length > 0) {
      const found = [
        await openFormat1(vault, prefix, listed),
        await readRemovals(vault, "final", { quick: true }),
      ];
      const isWithdrawn = withdrawalsIn(found.flatMap(({ genuine }) => genuine));
      others = others.filter((each) => !isWithdrawn(each));
    }
    const forked: LogObject[] = [];
    for (const other of own.size > 0 ? others : [])
      if (!(await this.#isOwn(other.end, session))) forked.push(other);
    return {
      intact: hasBase && this.objects.every(({ name }) => sizes.has(name)),
      garbled: this.objects.filter(({ name, size }) => (sizes.get(name) ?? size) !== size),
      others,
      forked,
    };
  }

  async #isOwn(point: Point, session: OpenSource): Promise<boolean> {
    if (point.position <= this.#pinned.position)
      return this.#stamps.get(point.position) === point.stamp;
    const from = this.objects.findLast(({ end }) => end.position <= point.position)?.end;
    const known = from && from.position > this.#pinned.position ? from : this.#pinned;
    if (known.position === point.position) return known.stamp === point.stamp;
    return (await leadsTo(session, known, point)) !== false;
  }
}
