import { asBuffer, NO_BYTES } from "../bytes.js";
import { type Frame, frameAt, frameLengthAt } from "./frame.js";
import { TieUps } from "./tie-ups.js";

/** Cut at the log's end. Undefined if the log itself is gone. */
export type ReadLog = (offset: number, length: number) => Promise<Uint8Array | undefined>;

const READ_BYTES = 64 * 1024;

/** Reads the frames of one log, which may still be growing. It knows no tie-up from before its start. */
export class LogCursor {
  readonly tieUps = new TieUps();
  /** Where the next frame starts. */
  offset: number;
  /** What the last read found after the frames that it could take. */
  tail: "clean" | "torn" | "gone" = "clean";
  /** Whether the last read took all that the log had then. */
  exhausted = false;
  readonly #read: ReadLog;
  #frames: Frame[] = [];
  #searchedFrom = -1;

  constructor(read: ReadLog, offset = 0) {
    this.#read = read;
    this.offset = offset;
  }

  /** The next frame, if it has been read. */
  get frame(): Frame | undefined {
    return this.#frames.at(-1);
  }

  advance(): void {
    this.offset += this.#frames.pop()?.bytes.length ?? 0;
  }

  /**
   * Takes bytes that were just written or read where this stands, so that they need not be read again.
   * Returns whether it took them all, which it does only if they are whole frames.
   */
  supply(offset: number, bytes: Buffer): boolean {
    if (offset !== this.offset || this.frame) return false;
    let taken = 0;
    this.#frames = framesIn(bytes).reverse();
    for (const frame of this.#frames) taken += frame.bytes.length;
    return taken === bytes.length;
  }

  /** Reads more frames, when none is waiting. Returns whether it found any. */
  async fill(): Promise<boolean> {
    this.exhausted = false;
    if (this.frame) return false;
    const first = await this.#read(this.offset, READ_BYTES);
    const bytes =
      first && first.length >= READ_BYTES
        ? await this.#complete(this.offset, first)
        : first && asBuffer(first);
    const frames = bytes ? framesIn(bytes) : [];
    if (!bytes) this.tail = "gone";
    else this.tail = bytes.length > 0 && frames.length === 0 ? "torn" : "clean";
    const taken = frames.reduce((sum, frame) => sum + frame.bytes.length, 0);
    this.exhausted = taken === bytes?.length && taken < READ_BYTES;
    this.#frames = frames.reverse();
    return frames.length > 0;
  }

  /**
   * The highest witness in the part of the log that cannot be taken, looking past bad frames.
   * Each such part is searched once; later calls give 0.
   */
  async searchForWitness(): Promise<number> {
    if ((!this.frame && this.tail !== "torn") || this.#searchedFrom === this.offset) return 0;
    this.#searchedFrom = this.offset;
    let witness = 0;
    for (let offset = this.offset; ; ) {
      const first = (await this.#read(offset, READ_BYTES)) ?? NO_BYTES;
      const bytes = (await this.#complete(offset, first)) ?? NO_BYTES;
      const frames = framesIn(bytes);
      for (const frame of frames) {
        witness = Math.max(witness, frame.durable);
        offset += frame.bytes.length;
      }
      if (frames.length > 0) continue;
      const claimed = frameLengthAt(bytes, 0);
      if (!claimed) return witness;
      offset += claimed;
    }
  }

  /** Reads again if the first frame is longer than what was read of it. */
  async #complete(offset: number, first: Uint8Array): Promise<Buffer | undefined> {
    const claimed = frameLengthAt(asBuffer(first), 0) ?? 0;
    const bytes = claimed > READ_BYTES ? await this.#read(offset, claimed) : first;
    return bytes && asBuffer(bytes);
  }
}

function framesIn(bytes: Buffer): Frame[] {
  const frames: Frame[] = [];
  let offset = 0;
  for (let frame = frameAt(bytes, 0); frame; frame = frameAt(bytes, offset)) {
    frames.push(frame);
    offset += frame.bytes.length;
  }
  return frames;
}
