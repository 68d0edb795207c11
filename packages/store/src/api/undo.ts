import { dataSetOf, type State, StillOpenError, throwIfAborted } from "@stillopen/core";
import { decodeKey, type Key, keyText } from "../encoding/keys.js";
import { BYTES_PER_CHANGE, LIMITS } from "../limits.js";
import type { Engine } from "../updater/engine.js";
import { readOnlyError } from "./attempt.js";
import { batchesFrom, logGoneError, type OlderLog } from "./past-commits.js";
import { type Named, originOf, pendingError } from "./resolve.js";
import { type Reversal, Reversals, replacedError, same } from "./reversals.js";
import type { Runner } from "./runner.js";
import { type Read, undoInPieces } from "./undo-in-pieces.js";

export interface UndoOptions {
  /** Checks and reports, and commits nothing. */
  readonly dryRun?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface RecordName {
  readonly dataSet: string;
  readonly key: Key;
}

export interface UndoResult {
  /** Of the new commit. Undefined after a dry run, or if the range changed nothing. */
  readonly position: number | undefined;
  /** How many records it changes. */
  readonly count: number;
  /**
   * What happens to each record: it gets its old value back, or is deleted because it was new. If they are more
   * than a transaction could change, these are only the first so many.
   */
  readonly records: readonly (RecordName & { readonly action: "put" | "delete" })[];
}

const NAMES_SHOWN = 10;
const PARALLEL_READS = 256;

/** Backs out commits from their before images, as one new commit. */
export async function undo(
  runner: Runner,
  [from, to]: readonly [number, number],
  options: UndoOptions,
  older: OlderLog | undefined,
): Promise<UndoResult> {
  const state = await runner.call(() => runner.engine.state());
  const head = state.point.position;
  if (from < 1 || from > to || to > head) {
    const what = from === to ? `Position ${from} is` : `Positions ${from} to ${to} are`;
    throw new StillOpenError(
      "OUT_OF_RANGE",
      `${what} not among the store's commits, 1 to ${head}.`,
      {
        hint: "A record's history shows the positions that changed it.",
      },
    );
  }
  const reversals = new Reversals();
  const undoing = new Undoing(runner, state, reversals, options.signal);
  try {
    const summary = await runner.call(async () => {
      await gather(runner.engine, reversals, [from, to, head], options.signal, older);
      return undoing.survey();
    });
    if (options.dryRun || summary.count === 0) return { position: undefined, ...summary };
    return { position: await undoing.commit(), ...summary };
  } finally {
    await reversals.close();
  }
}

async function gather(
  engine: Engine,
  reversals: Reversals,
  [from, to, head]: readonly [number, number, number],
  signal: AbortSignal | undefined,
  older: OlderLog | undefined,
): Promise<void> {
  let next = from;
  for await (const { commits } of batchesFrom(engine, from, head, older)) {
    throwIfAborted(signal);
    for (const commit of commits) {
      if (commit.position < next) continue;
      if (commit.position > next++) throw logGoneError(next - 1);
      if (commit.position <= to) await reversals.add(commit);
      else await reversals.noteLater(commit);
    }
  }
  if (next <= head) throw logGoneError(next);
}

/** One undo, once the log has been read up to a state. */
class Undoing {
  readonly #runner: Runner;
  readonly #reversals: Reversals;
  readonly #signal: AbortSignal | undefined;
  readonly #dataSets: ReadonlyMap<number, State["dataSets"][number]>;

  constructor(runner: Runner, state: State, reversals: Reversals, signal: AbortSignal | undefined) {
    this.#runner = runner;
    this.#reversals = reversals;
    this.#signal = signal;
    this.#dataSets = new Map(state.dataSets.map((each) => [each.id, each]));
  }

  /** Throws unless it can be done, for all that the log has shown. */
  async survey(): Promise<Omit<UndoResult, "position">> {
    const records: UndoResult["records"][number][] = [];
    let [count, bytes] = [0, 0];
    for await (const some of this.#reversals.list()) {
      throwIfAborted(this.#signal);
      for (const { key, before, after } of some) {
        const dataSet = this.#handleOf(key).name;
        count++;
        if (bytes <= LIMITS.transactionBytes)
          records.push({ dataSet, key: decodeKey(key), action: before ? "put" : "delete" });
        bytes += BYTES_PER_CHANGE + key.length + (before?.length ?? 0) + (after?.length ?? 0);
      }
    }
    this.#refuseConflicts();
    return { count, records };
  }

  async commit(): Promise<number> {
    const [runner, reversals, signal] = [this.#runner, this.#reversals, this.#signal];
    if (reversals.isLarge) {
      if (runner.context.readOnly) throw readOnlyError();
      const check = (some: readonly Reversal[], read: Read): Promise<void> =>
        this.#checkUnchanged(some, read);
      return runner.call(() => undoInPieces(runner.engine, reversals, check, signal));
    }
    const { position } = await runner.transact(
      async (tx) => {
        for await (const some of reversals.list()) {
          await this.#checkUnchanged(some, (key) => tx.read(this.#handleOf(key), Buffer.from(key)));
          for (const { key, before } of some)
            tx.write(this.#handleOf(key), Buffer.from(key), before);
        }
      },
      "own",
      signal,
    );
    return position;
  }

  /** Commits have gone on since the log was read. */
  async #checkUnchanged(all: readonly Reversal[], read: Read): Promise<void> {
    for (let at = 0; at < all.length; at += PARALLEL_READS) {
      const some = all.slice(at, at + PARALLEL_READS);
      const now = await Promise.all(some.map(({ key }) => read(key)));
      const changed = some.filter(({ after }, index) => !same(now[index], after));
      if (changed.length > 0) await this.#reversals.noteChanged(changed.map(({ key }) => key));
    }
    this.#refuseConflicts();
  }

  #handleOf(key: Uint8Array): Named {
    const dataSet = this.#dataSets.get(dataSetOf(key));
    if (!dataSet) throw replacedError();
    if (dataSet.pending) throw pendingError(dataSet.name);
    return { id: originOf(dataSet), name: dataSet.name, timeline: this.#runner.context.timeline };
  }

  #refuseConflicts(): void {
    const { hasConflicts, conflicts, conflictCount } = this.#reversals;
    if (!hasConflicts) return;
    const records = [...conflicts.values()].map(({ key, position }) => ({
      dataSet: this.#handleOf(key).name,
      key: decodeKey(key),
      position,
    }));
    const shown = records
      .slice(0, NAMES_SHOWN)
      .map(
        ({ dataSet, key, position }) =>
          `${keyText(key)} in ${JSON.stringify(dataSet)}${position ? ` (at ${position})` : ""}`,
      );
    const more = conflictCount > NAMES_SHOWN ? `, and ${conflictCount - NAMES_SHOWN} more` : "";
    throw new StillOpenError("CONFLICT", `Later commits have changed ${shown.join(", ")}${more}.`, {
      hint: "Nothing was changed. Undo a range that takes in those commits too, or mend the records by hand.",
      details: { records },
    });
  }
}
