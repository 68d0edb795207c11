import { endOf, inOrder, isStillOpenError, Ledger, type Point } from "@stillopen/core/internal";
import { type Vault, wait } from "@stillopen/objects/internal";
import { claim } from "../claim.js";
import { ArchiveWriter } from "../repository/archive-writer.js";
import { type LogObject, parseLogName } from "../repository/log-object.js";
import { nameOf } from "../repository/manifest.js";
import { writeRemoval } from "../repository/removals.js";
import type { OpenSource } from "../sources/open-source.js";
import { hasLoad } from "../unlogged.js";
import type { RecentLog } from "../upkeep/recent-log.js";
import type { Coverage, ReadCoverage } from "./coverage.js";
import type { Shipped } from "./events.js";
import { type Findings, Unconfirmed } from "./unconfirmed.js";

/** A leader's shipments are confirmed together, once they reach any of these. */
const UNCONFIRMED = { objects: 20, ms: 120_000, batches: 50_000 };
/** After a longer pause, any other shipper asks before an upload whether someone else has shipped. */
const PAUSE_MS = 2000;
/** Two shippers that have seen each other wait a random part of this, so that one gets ahead. */
const RIVAL_JITTER_MS = 200;

export interface ShipOptions {
  /** Whether this process leads. Only then may a shipment be a single write. */
  readonly leading: boolean;
  /** Whether no other process of this source can believe that too. Only then does it take a term. */
  readonly exclusive: boolean;
  /** Whether somebody waits to hear that the commits are safe. */
  readonly awaited: boolean;
  readonly signal: AbortSignal | undefined;
}

export interface Shipment extends Shipped {
  /** With the shipment in it. */
  readonly coverage: Coverage;
  /** Whether one of its commits was an unlogged load. */
  readonly loaded: boolean;
}

/**
 * Adds a source's new log to its timeline in one repository.
 *
 * A shipment is one write. Only a listing shows that no forked copy of the source has shipped the same
 * positions, so nothing is acknowledged before one has (invariant 6). A leader confirms its first
 * shipment at once, which establishes it, and later ones many at a time or when somebody waits.
 */
export class Shipper {
  /** The log up to here is known to be in the repository, and to be the only history of its positions. */
  confirmed = -1;
  readonly #session: OpenSource;
  readonly #readCoverage: ReadCoverage;
  readonly #recent: RecentLog | undefined;
  readonly #ledger: Ledger;
  readonly #inOrder = inOrder();
  #coverage: Coverage | undefined;
  #unconfirmed: Unconfirmed | undefined;
  /** The next shipment has to start with a look at the whole repository. */
  #stale = true;
  #established = false;
  /** What the names of its objects carry, while it is the leader by a lock. */
  #term: number | undefined;
  /** Objects that followed one which has gone, as when the repository was emptied under it. */
  #orphaned: Unconfirmed | undefined;
  #claimed = false;
  #hasShipped = false;
  #listedAt = 0;

  constructor(session: OpenSource, readCoverage: ReadCoverage, recent: RecentLog | undefined) {
    this.#session = session;
    this.#readCoverage = readCoverage;
    this.#recent = recent;
    this.#ledger = new Ledger(session.notes);
  }

  /** As of the last look, with `end` and `newest` moved on by what was shipped since. */
  get coverage(): Coverage | undefined {
    return this.#coverage;
  }

  get hasUnconfirmed(): boolean {
    return (this.#unconfirmed?.objects.length ?? 0) > 0;
  }

  get isConfirmationDue(): boolean {
    const count = this.#unconfirmed?.objects.length ?? 0;
    return count >= UNCONFIRMED.objects || (count > 0 && this.#sinceListingMs > UNCONFIRMED.ms);
  }

  /** The next shipment starts with a look. */
  forget(): void {
    this.#coverage = undefined;
    this.#stale = true;
  }

  /** Another process may have shipped, so the next shipment is checked before and after. */
  expectOthers(): void {
    this.#established = false;
    this.#listedAt = Number.NEGATIVE_INFINITY;
  }

  /** Ships through a position. Undefined if there is nothing in the repository for the log to join. */
  ship(through: number, options: ShipOptions): Promise<Shipment | undefined> {
    return this.#inOrder(async () => {
      for (let retiredAfter: number | undefined; ; ) {
        const coverage = await this.#currentCoverage(options.signal);
        if (!coverage || coverage.end.position === retiredAfter) return undefined;
        try {
          const shipment = await this.#upload(coverage, through, options);
          if (shipment) return shipment;
        } catch (error) {
          if (!isStillOpenError(error, "RETIRED")) throw error;
          // Another process may have shipped that part, and let the source retire it.
          retiredAfter = coverage.end.position;
        }
      }
    });
  }

  /** Confirms what is unconfirmed, by one listing. False if the repository needs another look. */
  confirm(signal: AbortSignal | undefined): Promise<boolean> {
    return this.#inOrder(async () => {
      if (!this.hasUnconfirmed) return true;
      await this.#confirm(signal);
      return !this.#stale;
    });
  }

  /** Whether the newest object is still there, by one read. */
  async isIntact(signal: AbortSignal | undefined): Promise<boolean> {
    return !this.#coverage || has(this.#coverage, this.#coverage.newest, signal);
  }

  /** Whether no other timeline has become the current one since the last look, by one read. */
  async isUnrivalled(signal: AbortSignal | undefined): Promise<boolean> {
    const coverage = this.#coverage;
    return !coverage || !(await has(coverage, nameOf.epoch(coverage.epoch + 1), signal));
  }

  /** Nothing follows the newest log object, so only this shows a restore that it has been lost. */
  async writeReceipt(signal: AbortSignal | undefined): Promise<void> {
    if (!this.#coverage || !this.#hasShipped || this.hasUnconfirmed) return;
    const { access, timeline, end } = this.#coverage;
    await access.vault.withSignal(signal).createJson(nameOf.logReceipt(timeline.id, end), {});
  }

  get #sinceListingMs(): number {
    return performance.now() - this.#listedAt;
  }

  async #currentCoverage(signal: AbortSignal | undefined): Promise<Coverage | undefined> {
    const paused = this.#sinceListingMs > (this.#established ? UNCONFIRMED.ms : PAUSE_MS);
    if (this.#stale ? this.hasUnconfirmed : paused) await this.#confirm(signal);
    if (!this.#stale) return this.#coverage;

    const before = this.#unconfirmed?.base;
    this.#coverage = undefined;
    let coverage = await this.#readCoverage(signal);
    if (coverage && (await this.#withdrawOrphans(coverage)))
      coverage = await this.#readCoverage(signal);
    const goesOn =
      coverage !== undefined &&
      coverage.timeline.id === before?.timeline.id &&
      coverage.access.vault.keys === before.access.vault.keys &&
      coverage.term <= (this.#term ?? Infinity);
    if (!goesOn) [this.#established, this.#term] = [false, undefined];
    this.#coverage = coverage;
    this.#unconfirmed = coverage && new Unconfirmed(coverage);
    this.#stale = !coverage;
    this.#listedAt = performance.now();
    this.confirmed = coverage?.end.position ?? -1;
    return coverage;
  }

  /** Undefined if it has to be tried again after another look. */
  async #upload(
    coverage: Coverage,
    through: number,
    options: ShipOptions,
  ): Promise<Shipment | undefined> {
    const { access, timeline, end: start } = coverage;
    const { leading, exclusive, awaited, signal } = options;
    const unconfirmed = this.#unconfirmed as Unconfirmed;
    if (leading && exclusive) this.#term ??= coverage.term + 1;
    const writer = new ArchiveWriter(access.vault.withSignal(signal), timeline.id, start, {
      term: this.#term,
      onSent: (name, sealed) => {
        unconfirmed.objects.push(parseLogName(name, sealed.length) as LogObject);
        this.#recent?.add(name, sealed);
      },
    });
    if (!this.#claimed) await claim(this.#session, access.ids);
    this.#claimed = true;
    // After a failure some of it may have arrived, and the next look finds out.
    this.forget();
    const [batchEnds, room] = [[] as Point[], UNCONFIRMED.batches - unconfirmed.batches];
    let [oldest, loaded]: [number | undefined, boolean] = [undefined, false];
    try {
      for await (const batch of this.#session.log(start, through)) {
        oldest ??= batch.time;
        loaded ||= hasLoad(batch);
        await writer.add(batch);
        if (batchEnds.length < room) batchEnds.push(endOf(batch));
      }
      await writer.flush();
    } finally {
      await writer.settle();
    }
    const { end, names, bytes } = writer;
    const next = { ...coverage, end, newest: names.at(-1) ?? coverage.newest, loss: undefined };
    [this.#coverage, this.#stale] = [next, false];

    if (this.#established && leading && !awaited && batchEnds.length < room)
      unconfirmed.remember(batchEnds);
    else if (this.hasUnconfirmed && !(await this.#confirm(signal, leading))) return undefined;
    await this.#pin(next);
    this.#hasShipped ||= names.length > 0;
    const lagMs = Math.max(Date.now() - (oldest ?? Date.now()), 0);
    const commits = end.position - start.position;
    return { position: end.position, commits, bytes, lagMs, loaded, coverage: next };
  }

  /**
   * Lists the end of the archive, and acts on what it shows. False unless the unconfirmed objects stand.
   * Two forked copies each write and then list, so at least one sees the other, and gives way.
   */
  async #confirm(signal: AbortSignal | undefined, mayEstablish = false): Promise<boolean> {
    const unconfirmed = this.#unconfirmed as Unconfirmed;
    const { base, objects, end } = unconfirmed;
    const vault = base.access.vault.withSignal(signal);
    const found = await unconfirmed.examine(vault, this.#session);
    const { intact, others } = found;
    const isOutdone = others.some((other) => this.#isOfLaterTerm(other));
    const hasWithdrawn = await this.#giveWay(vault, unconfirmed, found);
    const stands = intact && !isOutdone && !hasWithdrawn;
    if (stands) await this.#secure(vault, unconfirmed, others, mayEstablish);
    else if (!intact) this.#orphaned = unconfirmed;

    const newest = objects.at(-1)?.name ?? base.newest;
    this.#unconfirmed = new Unconfirmed({ ...base, end, newest });
    this.#listedAt = performance.now();
    this.#stale ||= !stands || others.some((other) => other.end.position > end.position);
    if (stands) this.confirmed = end.position;
    if (isOutdone || hasWithdrawn) {
      [this.#established, this.#term] = [false, undefined];
      await wait(Math.random() * RIVAL_JITTER_MS, signal);
    }
    return stands;
  }

  #isOfLaterTerm({ term }: LogObject): boolean {
    return term !== undefined && this.#term !== undefined && term > this.#term;
  }

  /** Withdraws its objects from where a forked copy's begin, or from one that is garbled. False if none. */
  async #giveWay(
    vault: Vault,
    { objects }: Unconfirmed,
    { forked, garbled }: Findings,
  ): Promise<boolean> {
    // A later term takes an established one's objects back by itself, unless it is the one to give way.
    const rivals = forked.filter((other) => !(this.#established && this.#isOfLaterTerm(other)));
    const from = [...rivals, ...garbled].reduce(
      (least, { first }) => Math.min(least, first),
      Infinity,
    );
    const names = objects.flatMap(({ name, end }) => (end.position >= from ? [name] : []));
    if (names.length > 0) await writeRemoval(vault, { of: "upload", objects: names });
    return names.length > 0;
  }

  /** What has to be in the repository before objects that stand may be acknowledged. */
  async #secure(
    vault: Vault,
    { base, objects, end }: Unconfirmed,
    others: readonly LogObject[],
    mayEstablish: boolean,
  ): Promise<void> {
    const timeline = base.timeline.id;
    // A listing that starts late could miss a long object behind shorter ones (invariant 8).
    const lastStart = objects.at(-1)?.first ?? Infinity;
    if (others.some(({ first }) => first > lastStart))
      await vault.createJson(nameOf.logReceipt(timeline, end), {});

    const term = this.#term;
    // What another term has shipped here may have been acknowledged, so it must not be taken back.
    if (this.#established || !mayEstablish || others.some((other) => other.term !== undefined))
      return;
    if (term !== undefined)
      await writeRemoval(vault, { of: "earlier-terms", timeline, term, after: base.end.position });
    this.#established = true;
  }

  /** What was sealed under the key of a repository that has since been made anew, nobody can open. */
  async #withdrawOrphans({ access: { ids, vault } }: Coverage): Promise<boolean> {
    const { base, objects = [] } = this.#orphaned ?? {};
    const isLost = objects.length > 0 && !base?.access.ids.some((id) => ids.includes(id));
    if (isLost)
      await writeRemoval(vault, { of: "upload", objects: objects.map(({ name }) => name) });
    this.#orphaned = undefined;
    return isLost;
  }

  async #pin({ access: { ids, vault }, end }: Coverage): Promise<void> {
    const pins = ids.length > 1 ? await this.#ledger.pins() : undefined;
    const repository = ids.find((id) => pins?.has(id)) ?? (ids[0] as string);
    await this.#ledger.attach({ repository, location: vault.objects.driver.location, ...end });
  }
}

async function has({ access }: Coverage, name: string, signal?: AbortSignal): Promise<boolean> {
  return (await access.vault.objects.withSignal(signal).sizeOf(name)) !== undefined;
}
