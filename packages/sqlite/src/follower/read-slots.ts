// The five read slots of a wal-index, locked directly. No lock here can fail a transaction: SQLite
// retries a read slot by itself, whatever the busy timeout. docs/internals/sqlite.md has the protocol.
//
// - While slot 0 is shared, no checkpoint writes to the file.
// - While any other slot is shared, the WAL is not reset, and checkpoints stop at that slot's mark.
import { endianness } from "node:os";
import { readAt, tryLock, unlock, writeAt } from "@stillopen/source-kit/files";
import { INDEX_AT, isBlank, isWrittenBack, rawHeaderOf, type WalIndex } from "./wal.js";

const FIRST_LOCK = 123;
/** A mark that holds no checkpoint back. */
const UNUSED = 0xffffffff;
/** SQLite's readers take the lowest that they can, so we go from the top. */
const OWN_SLOTS = [4, 3, 2];
/** Slot 1 has to keep a usable mark, for readers that may not write to the index. */
const MARKED_SLOTS = [...OWN_SLOTS, 1];
const READ = `readUInt32${endianness()}` as const;
const WRITE = `writeUInt32${endianness()}` as const;

/** Between `pin` and `unpin`, no frame is lost that has not been copied. */
export class ReadSlots {
  /** Whether slot 0 is ours, so that SQLite cannot write to the file. */
  isFileStill = false;
  /** Whether our slot may have been a reader's until now, so that a checkpoint may be waiting for it. */
  isNewlyTaken = false;
  readonly #fd: number;
  #slot: number | undefined;
  /** Slots that are held exclusively, to keep transactions from starting. */
  readonly #gated = new Set<number>();
  #wantedMark = UNUSED;

  constructor(indexFd: number) {
    this.#fd = indexFd;
  }

  get isGated(): boolean {
    return this.#gated.size > 0;
  }

  /** It shares slot 0 for a moment, so ask only where one is likely to be. */
  get isCheckpointRunning(): boolean {
    if (this.isFileStill) return false;
    if (!this.#share(0)) return true;
    this.#release(0);
    return false;
  }

  get holdsBack(): boolean {
    return this.#slot !== undefined && this.#wantedMark !== UNUSED;
  }

  /** Whether the next writer may reset the WAL. */
  get isResting(): boolean {
    return this.isFileStill && this.#slot === undefined;
  }

  /** Whether we hold checkpoints back further than we need to, which another `advance` may end. */
  get isInTheWay(): boolean {
    return this.#slot !== undefined && this.#markOf(this.#slot) < this.#wantedMark;
  }

  /**
   * Call before reading the index. With `holdBack`, no checkpoint passes the index that is read next.
   * False if it has to be tried again.
   */
  pin(holdBack: boolean): boolean {
    // Before 3.33, SQLite cannot build an index while one of the other slots is taken.
    if (this.#slot === undefined && isBlank(this.#fd)) {
      if (!this.#keepFileStill()) return false;
      if (isBlank(this.#fd)) return true;
    }
    this.isNewlyTaken ||= this.#slot === undefined;
    this.#slot ??= this.#claim(holdBack ? 0 : UNUSED);
    if (this.#slot === undefined) return false;
    return !holdBack || this.#markOf(this.#slot) !== UNUSED || this.#setMark(this.#slot, 0);
  }

  /** Lets checkpoints go on: with `holdBack` up to what has been copied, and otherwise freely. */
  advance(copied: WalIndex, holdBack: boolean): void {
    if (this.#slot === undefined) return;
    this.#wantedMark = holdBack ? copied.frames : UNUSED;
    if (this.#markOf(this.#slot) !== this.#wantedMark && !this.#move())
      this.#setMark(this.#slot, this.#wantedMark);
    if (!isWrittenBack(copied)) this.#letFileChange();
  }

  /**
   * Changes to another slot. An app's blocking checkpoint that has begun to wait for a slot never looks
   * at its mark again, so it would wait for us until its busy timeout ends.
   */
  stepAside(): void {
    this.#move();
    this.isNewlyTaken = false;
  }

  #move(): boolean {
    const [from, mark] = [this.#slot, this.#wantedMark];
    if (from === undefined || this.isGated) return false;
    const inOrder = [...OWN_SLOTS.filter((slot) => slot < from), ...OWN_SLOTS];
    const to = inOrder.find((slot) => slot !== from && this.#setMark(slot, mark));
    if (to === undefined) return false;
    // A checkpoint that has passed the new slot already may go as far as the WAL does.
    const isSafe = mark === UNUSED || this.#frames === mark;
    this.#release(isSafe ? from : to);
    if (isSafe) this.#slot = to;
    this.isNewlyTaken ||= isSafe;
    return isSafe;
  }

  /**
   * If every frame is both copied and written back, keeps only slot 0. The next writer can then reset
   * the WAL, and nothing can reset it a second time, since that would take a checkpoint.
   */
  rest(copied: WalIndex): boolean {
    if (!this.#keepFileStill()) return false;
    const bytes = readAt(this.#fd, 0, INDEX_AT.backfilled + 4);
    const mayRest = copied.isFromScan
      ? copied.header.startsWith(`${rawHeaderOf(bytes)}:`)
      : bytes.toString("hex", 0, copied.header.length / 2) === copied.header &&
        bytes[READ](INDEX_AT.backfilled) === copied.frames;
    if (mayRest) this.#leaveSlot();
    else if (this.#slot !== undefined) this.#letFileChange();
    return mayRest;
  }

  unpin(): void {
    this.#leaveSlot();
    this.#letFileChange();
  }

  /**
   * Takes each slot that is free, so that new transactions sleep and retry, as they do for ten seconds.
   * True once we have all, and so no transaction is open.
   */
  closeGate(): boolean {
    // A writer moves from slot 0 to another as it commits, and must not be stopped half way.
    for (const slot of [0, ...MARKED_SLOTS]) {
      if (this.#gated.has(slot) || tryLock(this.#fd, FIRST_LOCK + slot, 1)) this.#gated.add(slot);
      else if (slot === 0) return false;
    }
    return this.#gated.size > MARKED_SLOTS.length;
  }

  /**
   * Where long transactions keep some slots: takes the rest, and gives them the newest mark. A new
   * transaction wants the slot with the newest mark, so it waits all the same.
   */
  closeGateAround(): void {
    if (this.#slot === undefined) return;
    for (const slot of MARKED_SLOTS) {
      if (!tryLock(this.#fd, FIRST_LOCK + slot, 1)) continue;
      this.#gated.add(slot);
      if (slot !== this.#slot) this.#setMark(slot, this.#frames);
    }
  }

  /** Behind a closed gate, does for a checkpoint what it cannot do in slots that are ours. */
  admitCheckpoint({ frames }: WalIndex): void {
    for (const slot of MARKED_SLOTS)
      if (slot !== this.#slot && this.#gated.has(slot))
        this.#setMark(slot, slot === 1 ? frames : UNUSED);
    this.#ungate(0);
  }

  openGate(): void {
    // A transaction that starts between the first of these steps and the last cannot reset the WAL.
    if (this.isResting && MARKED_SLOTS.every((slot) => this.#gated.has(slot))) {
      unlock(this.#fd, FIRST_LOCK + 1, MARKED_SLOTS.length);
      for (const slot of MARKED_SLOTS) this.#gated.delete(slot);
    }
    for (const slot of [...MARKED_SLOTS, 0]) this.#ungate(slot);
  }

  #ungate(slot: number): void {
    if (!this.#gated.delete(slot)) return;
    if (slot === 0 ? this.isFileStill : slot === this.#slot) this.#share(slot);
    else this.#release(slot);
  }

  /** A slot of our own if there is one, and otherwise a reader's. */
  #claim(mark: number): number | undefined {
    const own = OWN_SLOTS.find((slot) => this.#setMark(slot, mark));
    return own ?? MARKED_SLOTS.find((slot) => this.#share(slot));
  }

  /** Leaves the slot shared. False, with nothing changed, if anyone else has it. */
  #setMark(slot: number, mark: number): boolean {
    if (!tryLock(this.#fd, FIRST_LOCK + slot, 1)) return false;
    const bytes = Buffer.alloc(4);
    bytes[WRITE](mark);
    try {
      writeAt(this.#fd, INDEX_AT.marks + 4 * slot, bytes);
    } finally {
      this.#share(slot);
    }
    return true;
  }

  get #frames(): number {
    return readAt(this.#fd, INDEX_AT.frames, 4)[READ]();
  }

  #markOf(slot: number): number {
    return readAt(this.#fd, INDEX_AT.marks + 4 * slot, 4)[READ]();
  }

  #keepFileStill(): boolean {
    this.isFileStill ||= this.#share(0);
    return this.isFileStill;
  }

  #letFileChange(): void {
    if (this.isFileStill) this.#release(0);
    this.isFileStill = false;
  }

  #leaveSlot(): void {
    if (this.#slot !== undefined) this.#release(this.#slot);
    this.#slot = undefined;
  }

  #share(slot: number): boolean {
    return this.#gated.has(slot) || tryLock(this.#fd, FIRST_LOCK + slot, 1, { shared: true });
  }

  #release(slot: number): void {
    if (!this.#gated.has(slot)) unlock(this.#fd, FIRST_LOCK + slot, 1);
  }
}
