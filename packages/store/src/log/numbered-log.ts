import {
  asBuffer,
  type Coordinator,
  damaged,
  encodeFrame,
  type Frame,
  FramedBatch,
  frameAt,
  type NumberedLogSink,
  type Point,
  StillOpenError,
  TieUps,
  Tokens,
} from "@stillopen/core/internal";
import { randomId, wait } from "@stillopen/objects/internal";
import {
  type CommitLog,
  commitUnknown,
  type Draft,
  holeError,
  notedDurable,
  retiredError,
} from "./commit-log.js";
import { Rota } from "./rota.js";

/** How much is read between two looks at the floor. */
const STRETCH = { segments: 64, unlisted: 6, bytes: 8 * 2 ** 20 };
const PARALLEL_READS = 8;
const POLL_MS = 5;
/** An older head may be retired by now, and a write there would have an unknown outcome. */
const HEAD_FRESH_MS = 1000;
/** After a longer sleep, a missing number may be a lost batch with others behind it. */
const LIST_AFTER_MS = 10_000;
/** Others may still be racing for a new batch's number, and below the floor none can tell it lost. */
const KEEP_NEW_MS = 4000;

/**
 * The commit log over write-once segments: one batch each, durable as soon as it exists.
 *
 * Once a number is retired, a writer that was held up can create it again, and a slow reader can
 * take its absence for the end. So nothing that was read or written counts until the floor has been
 * seen to be no higher, afterwards.
 */
export class NumberedLog implements CommitLog {
  wasJustSeen = false;
  readonly #sink: NumberedLogSink;
  readonly #coordinator: Coordinator;
  readonly #location: string;
  readonly #tokens = new Tokens();
  readonly #rota = new Rota();
  #head: Point;
  /** The highest position known to exist. A hole below it is damage, not the end. */
  #witness = 0;
  /** Numbers that a listing showed, which can be fetched side by side. Undefined: list again. */
  #listed: readonly number[] | undefined;
  /** Whether the head is known to be in this log. */
  #anchored = false;
  /** What the last `append` wrote or lost to. */
  #next: FramedBatch | undefined;
  /** After a seek or a failed write, even a caller that is content to be behind must read on. */
  #behind = true;
  #confirmedAt = 0;
  #hasRead = false;
  /** Where and when the head has lately moved on from. */
  #steps: { readonly base: number; readonly at: number }[] = [];

  constructor(sink: NumberedLogSink, coordinator: Coordinator, location: string, after: Point) {
    this.#sink = sink;
    this.#coordinator = coordinator;
    this.#location = location;
    this.#head = after;
  }

  seek(point: Point): void {
    this.#moveTo(point);
    this.#behind = true;
  }

  async *read(toEnd: boolean): AsyncGenerator<FramedBatch[]> {
    const next = this.#next;
    this.#next = undefined;
    if (next && this.#follows(next)) yield [this.#take(next)];
    const ageMs = performance.now() - this.#confirmedAt;
    const behind = this.#behind || this.#head.position < this.#witness;
    if (!toEnd && !behind && ageMs < HEAD_FRESH_MS) return;
    if (ageMs > LIST_AFTER_MS) this.#listed = undefined;

    // A slow reader might never reach the end of a busy log. What a listing shows now is enough.
    let enough = Number.POSITIVE_INFINITY;
    while (this.#head.position < enough) {
      if (!this.#listed) enough = await this.#survey();
      const witness = this.#witness;
      const base = this.#head.position + 1;
      // Opening need not ask for a number past its listing. Every call reads on from there by itself.
      const isOpening = !toEnd && !this.#hasRead;
      const stretch = await this.#readStretch(base, isOpening ? witness : Number.POSITIVE_INFINITY);
      if ((await this.#sink.floor()) > base) throw retiredError(this.#location, base - 1);
      for (const frame of stretch.frames) yield [this.#take(new FramedBatch(frame, new TieUps()))];
      if (stretch.ended) {
        if (this.#head.position >= witness) break;
        throw holeError(this.#location, this.#head.position, witness);
      }
      if (this.#head.position >= (this.#listed?.at(-1) ?? 0)) this.#listed = undefined;
    }
    this.#behind = false;
    this.#hasRead = true;
    this.#noteConfirmed();
  }

  readNow(): boolean {
    return false;
  }

  isDurable(): boolean {
    return true;
  }

  async append(draft: Draft, head: Point): Promise<Point | undefined> {
    const base = head.position + 1;
    const rival = await this.#standBack(base, this.#rota.patienceMs(draft.updater));
    if (rival) {
      if (!(await this.#confirm(base, rival, false))) this.#behind = true;
      return undefined;
    }

    const batch = { ...draft, stamp: randomId(), previous: head.stamp, durable: head.position };
    // Any segment may be the first that a reader sees.
    this.renewTieUps();
    const frame = encodeFrame(batch, this.#tokens);
    const startedAt = performance.now();
    try {
      const outcome = await this.#sink.create(base, frame);
      const stored = outcome === "created" ? this.#batchIn(frame, base) : await this.#batchAt(base);
      const won = stored?.end.stamp === batch.stamp;
      // Even a rival's batch leaves doubt below the floor: ours may have been there first.
      if (!stored || !(await this.#confirm(base, stored, won))) {
        throw new Error("This updater was held up until that part of the log had been retired.");
      }
      this.#rota.wroteIn(performance.now() - startedAt);
      return won ? stored.end : undefined;
    } catch (error) {
      this.#behind = true;
      throw commitUnknown(error);
    }
  }

  async harden(): Promise<void> {
    // A segment that can be read is durable already.
  }

  renewTieUps(): void {
    this.#tokens.renewTieUps();
  }

  async bases(): Promise<readonly number[]> {
    const bases = await this.#sink.list();
    this.#forgetOldSteps();
    const firstNew = this.#steps[0]?.base ?? Number.POSITIVE_INFINITY;
    return bases.filter((base) => base <= firstNew);
  }

  /** Watches a number for a while. Returns the batch that took it, if one did. */
  async #standBack(base: number, patienceMs: number): Promise<FramedBatch | undefined> {
    for (const until = performance.now() + patienceMs; performance.now() < until; ) {
      const batch = await this.#batchAt(base);
      if (batch) return batch;
      await wait(POLL_MS);
    }
    return undefined;
  }

  /** Whether a batch that was just written or read is in the log. If so, the next read gives it. */
  async #confirm(base: number, batch: FramedBatch, own: boolean): Promise<boolean> {
    const end = batch.end.position;
    // A loser may be further behind, and can find that out at no cost in time.
    const [floor, later] = await Promise.all([
      this.#sink.floor(),
      own ? undefined : this.#sink.read(end + 1).catch(() => undefined),
    ]);
    if (floor > base) return false;
    if (!own) this.#rota.lostRace();
    this.#witness = Math.max(this.#witness, later ? end + 1 : end);
    this.#next = batch;
    this.#noteConfirmed();
    return true;
  }

  #noteConfirmed(): void {
    this.#confirmedAt = performance.now();
    this.wasJustSeen = true;
    setImmediate(() => {
      this.wasJustSeen = false;
    });
  }

  async #batchAt(base: number): Promise<FramedBatch | undefined> {
    const bytes = await this.#sink.read(base);
    return bytes && this.#batchIn(bytes, base);
  }

  #batchIn(bytes: Uint8Array, base: number): FramedBatch {
    return new FramedBatch(this.#frameIn(bytes, base), new TieUps());
  }

  #follows({ frame }: FramedBatch): boolean {
    return frame.previous === this.#head.stamp && frame.first === this.#head.position + 1;
  }

  #frameIn(bytes: Uint8Array, base: number): Frame {
    const frame = frameAt(asBuffer(bytes), 0);
    if (frame?.first === base) return frame;
    throw damaged(`The log at ${this.#location} has a damaged batch at position ${base}.`);
  }

  /** Returns a position that covers every batch acknowledged before the call, and lies ahead. */
  async #survey(): Promise<number> {
    const [listed, noted] = await Promise.all([this.#sink.list(), notedDurable(this.#coordinator)]);
    this.#listed = listed.filter((base) => base > this.#head.position);
    this.#witness = Math.max(this.#witness, noted, listed.at(-1) ?? 0);
    return Math.max(this.#witness, this.#head.position + 1);
  }

  /** It takes the log to end before a batch that starts after `through`. */
  async #readStretch(first: number, through: number): Promise<{ frames: Frame[]; ended: boolean }> {
    const frames: Frame[] = [];
    const fetched = new Map<number, Uint8Array | undefined>();
    let base = first;
    let unlisted = 0;
    for (let size = 0; frames.length < STRETCH.segments && size < STRETCH.bytes; ) {
      if (base > through) return { frames, ended: true };
      if (!fetched.has(base)) {
        const index = this.#listed?.indexOf(base) ?? -1;
        if (index < 0 && ++unlisted > STRETCH.unlisted) break;
        const bases =
          index < 0 ? [base] : (this.#listed?.slice(index, index + PARALLEL_READS) ?? []);
        await Promise.all(
          bases.map(async (each) => fetched.set(each, await this.#sink.read(each))),
        );
      }
      const bytes = fetched.get(base);
      if (!bytes) return { frames, ended: true };
      const frame = this.#frameIn(bytes, base);
      frames.push(frame);
      size += bytes.length;
      base = frame.last + 1;
    }
    return { frames, ended: false };
  }

  #take(batch: FramedBatch): FramedBatch {
    if (!this.#follows(batch)) {
      const code = this.#anchored ? "DAMAGED" : "FOREIGN_HISTORY";
      const message = `The log at ${this.#location} holds a different history after position ${this.#head.position}.`;
      throw new StillOpenError(code, message, {
        hint: "It belongs to a copy of the store that went its own way.",
      });
    }
    this.#anchored = true;
    this.#rota.sawBatchOf(batch.updater);
    this.#moveTo(batch.end);
    return batch;
  }

  #moveTo(head: Point): void {
    this.#forgetOldSteps();
    this.#steps.push({ base: this.#head.position + 1, at: performance.now() });
    this.#head = head;
  }

  #forgetOldSteps(): void {
    const since = performance.now() - KEEP_NEW_MS;
    while ((this.#steps[0]?.at ?? since) < since) this.#steps.shift();
  }
}
