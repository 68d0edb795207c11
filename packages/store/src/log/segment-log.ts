import {
  type AppendingLogSink,
  type Coordinator,
  encodeFrame,
  endOf,
  type FramedBatch,
  type Merged,
  type Point,
  type Segment,
  Tokens,
} from "@stillopen/core/internal";
import { randomId } from "@stillopen/objects";
import { basesOf } from "./bases.js";
import { type CommitLog, commitUnknown, type Draft } from "./commit-log.js";
import { Hardener } from "./hardener.js";
import { piecesEventOf } from "./pieces.js";
import { type SegmentCursor, SegmentFollower } from "./segment-follower.js";

const GENERATION_SEGMENTS = 256;

interface Place {
  readonly segment: Segment;
  readonly offset: number;
}

/** The commit log over segments that grow, where turns decide the order. */
export class SegmentLog implements CommitLog {
  readonly wasJustSeen = false;
  readonly #sink: AppendingLogSink;
  readonly #name: string;
  readonly #sizes: { readonly generationBytes: number };
  readonly #follower: SegmentFollower;
  readonly #hardener: Hardener;
  readonly #tokens = new Tokens();
  #segment: Segment | undefined;

  /** `name` is the log that this handle appends to. Others may share it. */
  constructor(
    sink: AppendingLogSink,
    coordinator: Coordinator,
    location: string,
    name: string,
    after: Point,
    sizes: { readonly generationBytes: number },
  ) {
    this.#sizes = sizes;
    this.#sink = sink;
    this.#name = name;
    this.#follower = new SegmentFollower(sink, coordinator, location, after);
    this.#hardener = new Hardener(sink, coordinator);
    this.#hardener.learn(after.position);
  }

  seek(point: Point): void {
    this.#follower.seek(point);
    this.#hardener.learn(point.position);
  }

  async *read(): AsyncGenerator<FramedBatch[]> {
    for await (const merged of this.#follower.read()) yield merged.map((each) => this.#take(each));
  }

  readNow(into: FramedBatch[]): boolean {
    const merged: Merged<SegmentCursor>[] = [];
    const isAll = this.#follower.readNow(merged);
    for (const each of merged) into.push(this.#take(each));
    return isAll;
  }

  isDurable(position: number): boolean {
    return position <= this.#hardener.durable;
  }

  async append(draft: Draft, head: Point): Promise<Point> {
    const place = this.#placeAfter(head, draft);
    const { segment, offset } = place instanceof Promise ? await place : place;
    if (segment.name !== this.#segment?.name) this.renewTieUps();
    this.#segment = segment;

    const { durable } = this.#hardener;
    const { updater, time, commits } = draft;
    const batch = { updater, time, commits, stamp: randomId(), previous: head.stamp, durable };
    const frame = encodeFrame(batch, this.#tokens);
    try {
      await this.#sink.write(segment, offset, frame);
    } catch (error) {
      this.renewTieUps();
      // A part of a frame commits nothing, but a whole one does, whatever the sink said.
      const written = await this.#sink.read(segment, offset, frame.length).catch(() => {
        throw commitUnknown(error);
      });
      if (!written || !frame.equals(written)) throw error;
    }
    this.#follower.wrote(segment, offset, frame);
    const end = endOf(batch);
    this.#hardener.add({ segment, offset, length: frame.length, last: end.position, own: true });
    return end;
  }

  harden(position: number): Promise<void> {
    return this.#hardener.harden(position);
  }

  renewTieUps(): void {
    this.#tokens.renewTieUps();
  }

  async bases(): Promise<readonly number[]> {
    return basesOf(await this.#sink.list());
  }

  #take({ batch, cursor, offset }: Merged<SegmentCursor>): FramedBatch {
    const { durable, last, bytes } = batch.frame;
    this.#hardener.learn(Math.max(this.#follower.witness, durable));
    // This handle's own batch is known already, unless the sink has yet to report the write.
    this.#hardener.add({ segment: cursor.segment, offset, length: bytes.length, last, own: false });
    return batch;
  }

  /** Nothing is ever written after torn bytes or over them: readers could have passed them. */
  #placeAfter(head: Point, { commits }: Draft): Place | Promise<Place> {
    const { cursors, base } = this.#follower;
    let bytes = 0;
    let isTidy = true;
    let ours: SegmentCursor | undefined;
    for (const cursor of cursors) {
      const { segment, offset, tail, frame } = cursor;
      bytes += offset;
      if (tail !== "clean" || frame) isTidy = false;
      // Someone else's empty segment may be one whose maker died before registering it.
      else if (segment.log === this.#name && (offset > 0 || segment.name === this.#segment?.name))
        ours ??= cursor;
    }
    const worn =
      !isTidy ||
      // Pieces go with their generation, so one must not gather those of many commits.
      commits.some(piecesEventOf) ||
      bytes >= this.#sizes.generationBytes ||
      cursors.length >= GENERATION_SEGMENTS;
    if (worn && head.position >= base)
      return this.harden(head.position).then(() => this.#newSegment(head.position + 1));
    return ours ?? this.#newSegment(base);
  }

  async #newSegment(base: number): Promise<Place> {
    return { segment: await this.#sink.create(base, this.#name), offset: 0 };
  }
}
