import {
  type Change,
  encodedBytesOf,
  isStillOpenError,
  type KeyRange,
  type PiecesName,
  type Point,
  SIZES,
} from "@stillopen/core/internal";
import { randomId } from "@stillopen/objects";
import type { Engine } from "../updater/engine.js";
import { Presence } from "../updater/presence.js";
import type { Decision } from "../updater/proposal.js";

/** What a record costs in memory beyond its bytes, while it waits for its piece. */
const RECORD_OVERHEAD_BYTES = 32;

/** Stores the changes of one large commit beside the log, and then makes that commit. It has to be closed. */
export class PieceWriter {
  /** The changes that are in no piece yet. */
  waiting: Change[] = [];
  readonly #engine: Engine;
  readonly #name = { id: randomId(), count: 0 };
  #waitingBytes = 0;
  #presence: Presence | undefined;
  #mayBeNamed = false;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  get hasPieces(): boolean {
    return this.#name.count > 0;
  }

  /** True when it is time to `store`. */
  add(change: Change): boolean {
    this.waiting.push(change);
    this.#waitingBytes += encodedBytesOf(change) + RECORD_OVERHEAD_BYTES;
    return this.#waitingBytes >= SIZES.pieceBytes;
  }

  async store(): Promise<void> {
    const { coordinator, pieces } = this.#engine.parts;
    this.#engine.check();
    await this.#engine.format.raise();
    this.#presence ??= await Presence.enter(coordinator, "clearer", this.#name.id);
    await pieces.write(this.#name.id, this.#name.count++, this.waiting);
    this.waiting = [];
    this.#waitingBytes = 0;
  }

  /** Within the turn: what the commit's event says of its range and pieces. Undefined if they were given up. */
  async describe(
    range: KeyRange,
  ): Promise<{ start: string; end: string; pieces: PiecesName } | undefined> {
    if (!(await this.#engine.parts.pieces.areWhole(this.#name))) return undefined;
    return { start: hexOf(range.start), end: hexOf(range.end), pieces: this.#name };
  }

  /** Resolves with the point after the commit, or with the head if `decide` made none. */
  async commit(decide: Decision): Promise<Point> {
    const engine = this.#engine;
    const { point } = await engine
      .commit(async (view, catalog) => {
        this.#mayBeNamed = false;
        const decided = await decide(view, catalog);
        this.#mayBeNamed = decided !== undefined;
        return decided;
      })
      .catch((error) => {
        this.#mayBeNamed = isStillOpenError(error, "COMMIT_UNKNOWN");
        throw error;
      });
    // If this fails, a sweep settles them once the presence is gone.
    if (this.#presence && this.#mayBeNamed)
      await engine.parts.pieces.settle(this.#name.id, point.position).catch(() => {});
    return point;
  }

  async close(): Promise<void> {
    if (!this.#presence) return;
    if (!this.#mayBeNamed) await this.#engine.parts.pieces.discard(this.#name.id).catch(() => {});
    await this.#presence.leave().catch(() => {});
  }
}

const hexOf = (bytes: Uint8Array): string => Buffer.from(bytes).toString("hex");
