import {
  type AppendingLogSink,
  asBuffer,
  type Coordinator,
  damaged,
  frameAt,
  NO_BYTES,
  type Segment,
} from "@stillopen/core/internal";
import { basesOf } from "./bases.js";
import { DURABLE, hintNow, notedDurable } from "./commit-log.js";

/** A batch that is in a log, and not yet known to be on disk. */
export interface Doubtful {
  readonly segment: Segment;
  readonly offset: number;
  readonly length: number;
  readonly last: number;
  /** Whether this handle wrote it. */
  readonly own: boolean;
}

/**
 * Makes batches durable, many to a sync. Another writer's sync may have failed, which leaves its
 * pages cached and marked clean: so a batch that nobody has vouched for is written again first.
 */
export class Hardener {
  durable = 0;
  readonly #sink: AppendingLogSink;
  readonly #coordinator: Coordinator;
  #doubtful: Doubtful[] = [];
  #round: Promise<void> | undefined;
  #failure: { error: unknown } | undefined;
  #hasOwn = false;
  /** A failed sync may have taken the pages of any write, even one that has yet to be reported. */
  #hasFailed = false;

  constructor(sink: AppendingLogSink, coordinator: Coordinator) {
    this.#sink = sink;
    this.#coordinator = coordinator;
  }

  /** In order of position. One that is known already is passed over. */
  add(batch: Doubtful): void {
    this.#hasOwn ||= batch.own;
    if (batch.last > Math.max(this.durable, this.#doubtful.at(-1)?.last ?? 0))
      this.#doubtful.push(batch);
  }

  learn(durable: number): void {
    if (!(durable > this.durable)) return;
    this.durable = durable;
    const doubtful = this.#doubtful;
    let settled = 0;
    while (settled < doubtful.length && (doubtful[settled] as Doubtful).last <= durable) settled++;
    if (settled > 0) doubtful.splice(0, settled);
  }

  async harden(position: number): Promise<void> {
    while (this.durable < position) {
      // After a failed sync, a later one that succeeds proves nothing.
      if (this.#failure) throw this.#failure.error;
      if (this.#doubtful.length === 0)
        throw damaged("A position that was never read cannot be made durable.");
      this.#round ??= this.#runRound();
      await this.#round;
    }
  }

  async #runRound(): Promise<void> {
    const batches = this.#doubtful.map((batch) =>
      this.#hasFailed ? { ...batch, own: false } : batch,
    );
    const { last } = batches.at(-1) as Doubtful;
    try {
      for (const some of byUrgency(batches)) await this.#settle(some);
      // A slow sync should not take the note back.
      this.learn(Number(hintNow(this.#coordinator, DURABLE) ?? (await this.#noted())));
      if (this.durable >= last) return;
      this.learn(last);
      // It only saves others the same work.
      await this.#coordinator.post(DURABLE, String(last)).catch(() => {});
    } catch (error) {
      this.#hasFailed = true;
      // Someone else may have rewritten and synced it all, and even retired it since.
      this.learn(await this.#witnessed().catch(() => 0));
      if (this.durable >= last) return;
      // One that only reads writes every batch again before it syncs, so it may try again.
      if (this.#hasOwn) this.#failure = { error };
      throw error;
    } finally {
      this.#round = undefined;
    }
  }

  #noted(): Promise<number> {
    return notedDurable(this.#coordinator);
  }

  /** The note can still go back. A generation begins only when all before it is durable. */
  async #witnessed(): Promise<number> {
    const base = basesOf(await this.#sink.list()).at(-1) ?? 1;
    return Math.max(base - 1, await this.#noted());
  }

  async #settle(batches: readonly Doubtful[]): Promise<void> {
    if (batches.some(({ own }) => !own))
      this.learn(Number(hintNow(this.#coordinator, DURABLE) ?? (await this.#noted())));
    const left = batches.filter(({ last }) => last > this.durable);
    const others = left.filter((batch) => !batch.own);
    for (const stretch of stretchesOf(others)) await this.#rewrite(stretch);
    if (left.length > 0) await this.#sync(left);
  }

  async #rewrite(stretch: readonly Doubtful[]): Promise<void> {
    const { segment, offset: start } = stretch[0] as Doubtful;
    const length = stretch.reduce((sum, batch) => sum + batch.length, 0);
    const bytes = asBuffer((await this.#sink.read(segment, start, length)) ?? NO_BYTES);
    for (const { offset, last } of stretch) {
      if (frameAt(bytes, offset - start)?.last === last) continue;
      throw damaged(`Position ${last} has vanished from ${segment.name} before it was durable.`);
    }
    await this.#sink.write(segment, start, bytes);
  }

  #sync(batches: readonly Doubtful[]): Promise<void> {
    if (areInOneSegment(batches)) return this.#sink.sync((batches[0] as Doubtful).segment);
    const segments = new Map(batches.map(({ segment }) => [segment.name, segment]));
    const syncs = [...segments.values()].map((each) => this.#sink.sync(each));
    return Promise.allSettled(syncs).then((outcomes) => {
      for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
    });
  }
}

function areInOneSegment(batches: readonly Doubtful[]): boolean {
  return batches.every(({ segment }) => segment.name === batches[0]?.segment.name);
}

/**
 * Others' batches in a log that is to be synced anyway go with that sync. The rest come second, so
 * that their own writers get that long.
 */
function byUrgency(batches: readonly Doubtful[]): (readonly Doubtful[])[] {
  if (areInOneSegment(batches)) return [batches];
  const ownLogs = new Set(batches.flatMap(({ own, segment }) => (own ? [segment.name] : [])));
  return [true, false].map((isOwn) =>
    batches.filter(({ segment }) => ownLogs.has(segment.name) === isOwn),
  );
}

/** Batches that follow each other in one segment take one read and one write. */
function stretchesOf(batches: readonly Doubtful[]): Doubtful[][] {
  const stretches: Doubtful[][] = [];
  for (const batch of batches) {
    const stretch = stretches.at(-1);
    const before = stretch?.at(-1);
    const joins =
      before?.segment.name === batch.segment.name && before.offset + before.length === batch.offset;
    if (stretch && joins) stretch.push(batch);
    else stretches.push([batch]);
  }
  return stretches;
}
