import {
  byteString,
  type Catalog,
  dataSetOf,
  fromByteString,
  StillOpenError,
  type Tally,
  tallyChange,
  throwIfAborted,
} from "@stillopen/core/internal";
import type { Engine } from "../updater/engine.js";
import type { Decided } from "../updater/proposal.js";
import { againIfRetired } from "../updater/view.js";
import { PieceWriter } from "./piece-writer.js";
import { type Reversal, type Reversals, replacedError } from "./reversals.js";

export type Read = (key: Uint8Array) => Uint8Array | undefined | Promise<Uint8Array | undefined>;
/** Throws if any of these records is not as the undone commits left it, or if any other conflict has been noted. */
type Check = (some: readonly Reversal[], read: Read) => Promise<void>;

/** Commits an undo of any size in bounded memory, while other commits go on. Returns its position. */
export async function undoInPieces(
  engine: Engine,
  reversals: Reversals,
  check: Check,
  signal: AbortSignal | undefined,
): Promise<number> {
  const after = await engine.head();
  const undoing = new UndoInPieces(engine, reversals, check, after, signal);
  engine.replica.attempts.add(undoing);
  try {
    return await undoing.run();
  } finally {
    engine.replica.attempts.delete(undoing);
  }
}

/**
 * It stores the pieces outside any turn, and looks at what others have changed after each. So within the
 * turn it has only the last moment's changes to look at.
 */
class UndoInPieces {
  /** No commit from `after` through here has changed any of the records. */
  basis: number;
  readonly #engine: Engine;
  readonly #reversals: Reversals;
  readonly #check: Check;
  readonly #after: number;
  readonly #signal: AbortSignal | undefined;
  readonly #pieces: PieceWriter;
  /** What it does to the tally of each data set. */
  readonly #moved = new Map<number, Tally>();

  constructor(
    engine: Engine,
    reversals: Reversals,
    check: Check,
    after: number,
    signal: AbortSignal | undefined,
  ) {
    this.basis = after;
    this.#engine = engine;
    this.#reversals = reversals;
    this.#check = check;
    this.#after = after;
    this.#signal = signal;
    this.#pieces = new PieceWriter(engine);
  }

  async run(): Promise<number> {
    const [engine, pieces] = [this.#engine, this.#pieces];
    try {
      // Every handle lays the pieces straight over storage, so that has to have all the earlier changes.
      await engine.writeBack.through(this.#after, this.#signal);
      for await (const some of this.#reversals.list()) {
        throwIfAborted(this.#signal);
        await againIfRetired(() => this.#checkValues(some));
        for (const reversal of some) if (this.#gather(reversal)) await pieces.store();
      }
      if (pieces.waiting.length > 0) await pieces.store();
      await this.#checkValues([]);
      const { position } = await pieces.commit((_, catalog) => this.#decide(catalog));
      // Reads are slow until then. If it fails, the log still has it all, and a later write-back goes on.
      engine.writeBack.flush().catch(() => {});
      return position;
    } finally {
      await pieces.close();
    }
  }

  /** True when it is time to store a piece. */
  #gather({ key, before, after }: Reversal): boolean {
    const id = dataSetOf(key);
    const moved = this.#moved.get(id) ?? { count: 0, digest: 0 };
    this.#moved.set(id, moved);
    tallyChange(moved, key, after, before);
    return this.#pieces.add({ key, before: after, after: before });
  }

  async #checkValues(some: readonly Reversal[]): Promise<void> {
    const view = await this.#engine.view();
    try {
      await this.#noteChanges();
      await this.#check(some, (key) => view.get(byteString(key), key));
    } finally {
      view.release();
    }
  }

  async #noteChanges(): Promise<void> {
    const { buffer, head } = this.#engine.replica;
    const names = buffer.changedSince(this.#reversals.range, this.basis);
    if (!names) throw overtakenError();
    await this.#reversals.noteChanged(names.map(fromByteString));
    this.basis = head.position;
  }

  async #decide(catalog: Catalog): Promise<Decided> {
    throwIfAborted(this.#signal);
    const tallies = [...this.#moved].map(([id, { count, digest }]) => {
      const now = catalog.get(id);
      if (!now) throw replacedError();
      return { dataSet: id, count: now.count + count, digest: (now.digest + digest) >>> 0 };
    });
    await this.#noteChanges();
    await this.#check([], () => undefined);
    const described = await this.#pieces.describe(this.#reversals.range);
    if (!described) throw overtakenError();
    return { events: [{ type: "undo", ...described, after: this.#after }], changes: [], tallies };
  }
}

function overtakenError(): StillOpenError {
  return new StillOpenError(
    "CONFLICT",
    "The undo could not keep up with other commits, or a large clear or undo came into its range.",
    { hint: "Nothing was changed. Try again." },
  );
}
