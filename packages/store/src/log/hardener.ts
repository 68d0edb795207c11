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
import { DURABLE, notedDurable } from "./commit-log.js";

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
    this.#doubtful = this.#doubtful.filter(({ last }) => last > durable);
  }

  async harden(position: number): Promise<void> {
    while (this.durable < position) {
      // After a failed sync, a later one that succeeds proves nothing.
      if (this.#failure) throw this.#failure.error;
      this.#round ??= this.#runRound().finally(() => {
        this.#round = undefined;
      });
      await this.#round;
    }
  }

  async #runRound(): Promise<void> {
    const batches = this.#doubtful.map((batch) =>
      this.#hasFailed ? { ...batch, own: false } : batch,
    );
    const last = batches.at(-1)?.last;
    if (last === undefined) throw damaged("A position that was never read cannot be made durable.");
    try {
      // Others' batches in a log that is to be synced anyway go with that sync. For the rest, their
      // own writers get that long.
      const ownLogs = new Set(batches.flatMap(({ own, segment }) => (own ? [segment.name] : [])));
      await this.#settle(batches.filter(({ segment }) => ownLogs.has(segment.name)));
      await this.#settle(batches.filter(({ segment }) => !ownLogs.has(segment.name)));
      // A slow sync should not take the note back.
      this.learn(await notedDurable(this.#coordinator));
    } catch (error) {
      this.#hasFailed = true;
      // Someone else may have rewritten and synced it all, and even retired it since.
      this.learn(await this.#witnessed().catch(() => 0));
      if (this.durable >= last) return;
      // One that only reads writes every batch again before it syncs, so it may try again.
      if (this.#hasOwn) this.#failure = { error };
      throw error;
    }
    if (this.durable >= last) return;
    this.learn(last);
    // It only saves others the same work.
    await this.#coordinator.post(DURABLE, String(last)).catch(() => {});
  }

  /** The note can still go back. A generation begins only when all before it is durable. */
  async #witnessed(): Promise<number> {
    const base = basesOf(await this.#sink.list()).at(-1) ?? 1;
    return Math.max(base - 1, await notedDurable(this.#coordinator));
  }

  async #settle(batches: readonly Doubtful[]): Promise<void> {
    if (batches.some(({ own }) => !own)) this.learn(await notedDurable(this.#coordinator));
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

  async #sync(batches: readonly Doubtful[]): Promise<void> {
    const segments = new Map(batches.map(({ segment }) => [segment.name, segment]));
    const syncs = await Promise.allSettled(
      [...segments.values()].map((each) => this.#sink.sync(each)),
    );
    for (const sync of syncs) if (sync.status === "rejected") throw sync.reason;
  }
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
