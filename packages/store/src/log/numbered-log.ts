import {
  asBuffer,
  type Batch,
  type Coordinator,
  damaged,
  decodeFrame,
  encodeFrame,
  endOf,
  type Frame,
  follows,
  frameAt,
  type NumberedLogSink,
  type Point,
  StillOpenError,
  TieUps,
  Tokens,
} from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import {
  type CommitLog,
  commitUnknown,
  type Draft,
  holeError,
  notedDurable,
  retiredError,
} from "./commit-log.js";

/** How much is read between two looks at the floor. */
const STRETCH = { segments: 16, bytes: 8 * 2 ** 20 };
const PARALLEL_READS = 8;

/**
 * The commit log over write-once segments: one batch each, durable as soon as it exists.
 *
 * Once a number is retired, a writer that was held up can create it again, and a slow reader can
 * take its absence for the end. So nothing that was read or written counts until the floor has been
 * seen to be no higher, afterwards.
 */
export class NumberedLog implements CommitLog {
  readonly #sink: NumberedLogSink;
  readonly #coordinator: Coordinator;
  readonly #location: string;
  readonly #tokens = new Tokens();
  #head: Point;
  /** The highest position known to exist. A hole below it is damage, not the end. */
  #witness = 0;
  /** Numbers that a listing showed, which can be fetched side by side. Undefined: list again. */
  #listed: readonly number[] | undefined;
  /** Whether the head is known to be in this log. */
  #anchored = false;
  #appended: Batch | undefined;
  /** After a lost race or a failed write, even a caller that is content to be behind must read on. */
  #behind = true;
  #confirmedAt = 0;

  constructor(sink: NumberedLogSink, coordinator: Coordinator, location: string, after: Point) {
    this.#sink = sink;
    this.#coordinator = coordinator;
    this.#location = location;
    this.#head = after;
  }

  seek(point: Point): void {
    this.#head = point;
    this.#behind = true;
  }

  async *read(toEnd: boolean): AsyncGenerator<Batch> {
    const appended = this.#appended;
    this.#appended = undefined;
    if (appended && follows(appended, this.#head)) yield this.#take(appended);
    // An old head may be retired by now, and a write there would have an unknown outcome.
    if (!toEnd && !this.#behind && performance.now() - this.#confirmedAt < 1000) return;

    for (let ended = false; !ended; ) {
      if (!this.#listed) await this.#survey();
      const witness = this.#witness;
      const base = this.#head.position + 1;
      const stretch = await this.#readStretch(base);
      if ((await this.#sink.floor()) > base) throw retiredError(this.#location, base - 1);
      for (const frame of stretch.frames) yield this.#take(decodeFrame(frame, new TieUps()));
      ended = stretch.ended;
      if (ended && this.#head.position < witness) {
        throw holeError(this.#location, this.#head.position, witness);
      }
      if (!ended && this.#head.position >= (this.#listed?.at(-1) ?? 0)) this.#listed = undefined;
    }
    this.#behind = false;
    this.#confirmedAt = performance.now();
  }

  async append(draft: Draft, head: Point): Promise<Point | undefined> {
    const batch = { ...draft, stamp: randomId(), previous: head.stamp, durable: head.position };
    const base = head.position + 1;
    // Any segment may be the first that a reader sees.
    this.renewTieUps();
    const frame = encodeFrame(batch, this.#tokens);
    this.#behind = true;
    try {
      const outcome = await this.#sink.create(base, frame);
      // Even "exists" leaves doubt below the floor: our own segment may have been there first.
      if ((await this.#sink.floor()) > base) {
        throw new Error("This updater was held up until that part of the log had been retired.");
      }
      this.#witness = Math.max(this.#witness, base);
      if (outcome === "exists") return undefined;
    } catch (error) {
      throw commitUnknown(error);
    }
    this.#behind = false;
    this.#confirmedAt = performance.now();
    this.#appended = batch;
    return endOf(batch);
  }

  async harden(): Promise<void> {
    // A segment that can be read is durable already.
  }

  renewTieUps(): void {
    this.#tokens.renewTieUps();
  }

  bases(): Promise<readonly number[]> {
    return this.#sink.list();
  }

  async #survey(): Promise<void> {
    const [listed, noted] = await Promise.all([this.#sink.list(), notedDurable(this.#coordinator)]);
    this.#listed = listed.filter((base) => base > this.#head.position);
    this.#witness = Math.max(this.#witness, noted, listed.at(-1) ?? 0);
  }

  async #readStretch(first: number): Promise<{ frames: Frame[]; ended: boolean }> {
    const frames: Frame[] = [];
    const fetched = new Map<number, Uint8Array | undefined>();
    let base = first;
    for (let size = 0; frames.length < STRETCH.segments && size < STRETCH.bytes; ) {
      if (!fetched.has(base)) {
        const index = this.#listed?.indexOf(base) ?? -1;
        const bases =
          index < 0 ? [base] : (this.#listed?.slice(index, index + PARALLEL_READS) ?? []);
        await Promise.all(
          bases.map(async (each) => fetched.set(each, await this.#sink.read(each))),
        );
      }
      const bytes = fetched.get(base);
      if (!bytes) return { frames, ended: true };
      const frame = frameAt(asBuffer(bytes), 0);
      if (frame?.first !== base) {
        throw damaged(`The log at ${this.#location} has a damaged batch at position ${base}.`);
      }
      frames.push(frame);
      size += bytes.length;
      base = frame.last + 1;
    }
    return { frames, ended: false };
  }

  #take(batch: Batch): Batch {
    if (!follows(batch, this.#head)) {
      const code = this.#anchored ? "DAMAGED" : "FOREIGN_HISTORY";
      const message = `The log at ${this.#location} holds a different history after position ${this.#head.position}.`;
      throw new StillOpenError(code, message, {
        hint: "It belongs to a copy of the store that went its own way.",
      });
    }
    this.#anchored = true;
    this.#head = endOf(batch);
    return batch;
  }
}
