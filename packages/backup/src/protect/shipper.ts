import { isStillOpenError, Ledger, type Point } from "@stillopen/core";
import { wait } from "@stillopen/objects";
import { leadsTo } from "../backup/admission.js";
import { claim } from "../claim.js";
import { ArchiveWriter } from "../repository/archive-writer.js";
import { isWithdrawal, logPrefixOf, parseLogName, withdrawalOf } from "../repository/log-object.js";
import { nameOf } from "../repository/manifest.js";
import { openMarkers, writeMarker } from "../repository/markers.js";
import type { OpenSource } from "../sources/open-source.js";
import type { Shipped } from "./events.js";
import type { Footing, Look } from "./footing.js";

/** While it ships, it reads the repository's whole history this often. */
const LOOK_EVERY_MS = 60_000;
/** After a longer pause, it asks before an upload whether someone else has archived that position. */
const PAUSE_MS = 2000;
const RIVAL_JITTER_MS = 200;

/** Objects that are uploaded, and not yet known to be the only history after `start`. */
interface Upload {
  readonly footing: Footing;
  readonly start: Point;
  readonly names: readonly string[];
}

/** Adds a source's new log to its timeline in one repository. One call at a time. */
export class Shipper {
  readonly #session: OpenSource;
  readonly #look: Look;
  readonly #ledger: Ledger;
  #footing: Footing | undefined;
  #unconfirmed: Upload | undefined;
  #claimed = false;
  #lookedAt = 0;
  #shippedAt: number | undefined;

  constructor(session: OpenSource, look: Look) {
    this.#session = session;
    this.#look = look;
    this.#ledger = new Ledger(session.notes);
  }

  /** As of the last look, with `end` and `newest` moved on by what was shipped since. */
  get footing(): Footing | undefined {
    return this.#footing;
  }

  /** The next shipment starts with a look. */
  forget(): void {
    this.#footing = undefined;
  }

  /** Ships through a position. Undefined if there is nothing in the repository for the log to join. */
  async ship(
    through: number,
    signal: AbortSignal | undefined,
  ): Promise<(Shipped & { loaded: boolean }) | undefined> {
    for (let retiredAfter: number | undefined; ; ) {
      await this.#confirm(signal);
      if (!(await this.#isUpToDate(signal))) {
        this.forget();
        this.#footing = await this.#look(signal);
        this.#lookedAt = performance.now();
      }
      const footing = this.#footing;
      if (!footing || footing.end.position === retiredAfter) return undefined;
      try {
        const shipped = await this.#upload(footing, through, signal);
        if (shipped) return shipped;
        await wait(Math.random() * RIVAL_JITTER_MS, signal);
      } catch (error) {
        if (!isStillOpenError(error, "RETIRED")) throw error;
        // Another process may have shipped that part, and let the source retire it.
        retiredAfter = footing.end.position;
      }
    }
  }

  /** Whether the newest object is still there, by one read. */
  async isIntact(signal: AbortSignal | undefined): Promise<boolean> {
    return !this.#footing || has(this.#footing, this.#footing.newest, signal);
  }

  /** Whether no other timeline has become the current one since the last look, by one read. */
  async isUnrivalled(signal: AbortSignal | undefined): Promise<boolean> {
    const footing = this.#footing;
    return !footing || !(await has(footing, nameOf.epoch(footing.epoch + 1), signal));
  }

  /** Nothing follows the newest log object, so only this shows a restore that it has been lost. */
  async writeReceipt(signal: AbortSignal | undefined): Promise<void> {
    if (!this.#footing || this.#shippedAt === undefined) return;
    const { access, timeline, end } = this.#footing;
    await access.vault.withSignal(signal).createJson(nameOf.logReceipt(timeline.id, end), {});
  }

  async #isUpToDate(signal: AbortSignal | undefined): Promise<boolean> {
    const [footing, now] = [this.#footing, performance.now()];
    if (!footing || now - this.#lookedAt > LOOK_EVERY_MS) return false;
    const paused = now - (this.#shippedAt ?? this.#lookedAt) > PAUSE_MS;
    const [intact, unrivalled, next] = await Promise.all([
      this.isIntact(signal),
      this.isUnrivalled(signal),
      paused ? namesAfter(footing, footing.end, signal) : [],
    ]);
    return intact && unrivalled && next.length === 0;
  }

  /** Undefined if it had to be withdrawn. */
  async #upload(
    footing: Footing,
    through: number,
    signal: AbortSignal | undefined,
  ): Promise<(Shipped & { loaded: boolean }) | undefined> {
    const { access, timeline, end: start } = footing;
    const writer = new ArchiveWriter(access.vault.withSignal(signal), timeline.id, start);
    let oldest: number | undefined;
    let loaded = false;
    if (!this.#claimed) await claim(this.#session, access.ids);
    this.#claimed = true;
    // After a failure some of it may have arrived, and the next look finds out.
    this.forget();
    try {
      for await (const batch of this.#session.log(start, through)) {
        oldest ??= batch.time;
        loaded ||= batch.commits.some(({ events }) => events.some(({ type }) => type === "load"));
        await writer.add(batch);
      }
      await writer.flush();
    } finally {
      await writer.settle();
      if (writer.names.length > 0) this.#unconfirmed = { footing, start, names: writer.names };
    }
    if (!(await this.#confirm(signal))) return undefined;

    const { end, names, bytes } = writer;
    await this.#pin(footing, end);
    this.#footing = { ...footing, end, newest: names.at(-1) ?? footing.newest, loss: undefined };
    if (names.length > 0) this.#shippedAt = performance.now();
    const lagMs = Math.max(Date.now() - (oldest ?? Date.now()), 0);
    return { position: end.position, commits: end.position - start.position, bytes, lagMs, loaded };
  }

  /**
   * Two forked copies can ship at the same moment. Each writes and then looks, so at least one sees
   * the other, and that one withdraws. False if this one has.
   */
  async #confirm(signal: AbortSignal | undefined): Promise<boolean> {
    if (!this.#unconfirmed) return true;
    const { footing, start, names } = this.#unconfirmed;
    const listed = await namesAfter(footing, start, signal);
    const vault = footing.access.vault.withSignal(signal);
    const { genuine: withdrawals } = await openMarkers(vault, listed.filter(isWithdrawal));
    let alone = true;
    for (const name of listed) {
      const other = parseLogName(name);
      // No look shows what a failed backup left, so giving way to that would never end.
      if (
        other &&
        !other.backup &&
        !names.includes(name) &&
        !withdrawals.includes(withdrawalOf(name))
      )
        alone &&= (await leadsTo(this.#session, start, other.end)) !== false;
    }
    for (const name of alone ? [] : names.toReversed())
      await writeMarker(vault, withdrawalOf(name));
    this.#unconfirmed = undefined;
    return alone;
  }

  async #pin({ access: { ids, vault } }: Footing, end: Point): Promise<void> {
    const pins = ids.length > 1 ? await this.#ledger.pins() : undefined;
    const repository = ids.find((id) => pins?.has(id)) ?? (ids[0] as string);
    await this.#ledger.attach({ repository, location: vault.objects.driver.location, ...end });
  }
}

async function has({ access }: Footing, name: string, signal?: AbortSignal): Promise<boolean> {
  return (await access.vault.objects.withSignal(signal).sizeOf(name)) !== undefined;
}

/** The archive's objects that start right after a point. */
async function namesAfter(footing: Footing, point: Point, signal?: AbortSignal): Promise<string[]> {
  const prefix = logPrefixOf(footing.timeline.id, point.position + 1);
  const listed = await footing.access.vault.objects.withSignal(signal).list(prefix);
  return listed.map(({ name }) => name);
}
