import {
  type AppendingLogSink,
  asBuffer,
  type Coordinator,
  damaged,
  frameAt,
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
      await this.#sync(batches.filter(({ own }) => own));
      this.learn(await notedDurable(this.#coordinator));
      const others = batches.filter((batch) => !batch.own && batch.last > this.durable);
      for (const batch of others) await this.#rewrite(batch);
      await this.#sync(others);
      // A slow sync should not take the note back.
      if (others.length > 0) this.learn(await notedDurable(this.#coordinator));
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

  async #rewrite({ segment, offset, length, last }: Doubtful): Promise<void> {
    const bytes = await this.#sink.read(segment, offset, length);
    if (!bytes || frameAt(asBuffer(bytes), 0)?.last !== last) {
      throw damaged(`Position ${last} has vanished from ${segment.name} before it was durable.`);
    }
    await this.#sink.write(segment, offset, bytes);
  }

  async #sync(batches: readonly Doubtful[]): Promise<void> {
    const segments = new Map(batches.map(({ segment }) => [segment.name, segment]));
    const syncs = await Promise.allSettled(
      [...segments.values()].map((each) => this.#sink.sync(each)),
    );
    for (const sync of syncs) if (sync.status === "rejected") throw sync.reason;
  }
}
