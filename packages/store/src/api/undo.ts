import {
  asBuffer,
  byteString,
  type Commit,
  dataSetOf,
  type State,
  StillOpenError,
  throwIfAborted,
} from "@stillopen/core";
import { decodeKey, type Key } from "../encoding/keys.js";
import { BYTES_PER_CHANGE, checkTransactionSize } from "../limits.js";
import { batchesFrom, logGoneError, type OlderLog } from "./past-commits.js";
import { originOf, pendingError } from "./resolve.js";
import type { Runner } from "./runner.js";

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
  /** What happens to each record: it gets its old value back, or is deleted because it was new. */
  readonly records: readonly (RecordName & { readonly action: "put" | "delete" })[];
}

/** One record's values on either side of the range. */
interface Reversal {
  readonly key: Uint8Array;
  readonly before: Uint8Array | undefined;
  after: Uint8Array | undefined;
  /** The first commit after the range that changed it. */
  changedAt?: number;
}

const NAMES_SHOWN = 10;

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
  const all = await runner.call(async () => {
    const reversals = new Reversals();
    let next = from;
    for await (const { commits } of batchesFrom(runner.engine, from, head, older)) {
      throwIfAborted(options.signal);
      for (const commit of commits) {
        if (commit.position < next) continue;
        if (commit.position > next++) throw logGoneError(next - 1);
        if (commit.position <= to) reversals.add(commit);
        else reversals.noteLater(commit);
      }
    }
    if (next <= head) throw logGoneError(next);
    return reversals.list();
  });
  const named = all.map((reversal) => ({ reversal, ...nameOf(reversal, state) }));
  const refuseIf = (changed: typeof named): void => {
    if (changed.length > 0)
      throw conflictError(
        changed.map(({ name, reversal }) => ({ ...name, position: reversal.changedAt })),
      );
  };
  refuseIf(named.filter(({ reversal }) => reversal.changedAt));
  const records = named.map(
    ({ name, reversal }) => ({ ...name, action: reversal.before ? "put" : "delete" }) as const,
  );
  if (options.dryRun || all.length === 0) return { position: undefined, records };

  const { position } = await runner.transact(
    async (tx) => {
      const now = await Promise.all(
        named.map(({ handle, reversal }) => tx.read(handle, Buffer.from(reversal.key))),
      );
      // Commits have gone on since the log was read.
      refuseIf(named.filter(({ reversal }, index) => !same(now[index], reversal.after)));
      for (const { handle, reversal } of named)
        tx.write(handle, Buffer.from(reversal.key), reversal.before);
    },
    false,
    options.signal,
  );
  return { position, records };

  function nameOf({ key }: Reversal, { dataSets }: State) {
    const dataSet = dataSets.find(({ id }) => id === dataSetOf(key));
    if (!dataSet) {
      throw new StillOpenError(
        "CONFLICT",
        "A data set that those commits changed has since been dropped or loaded.",
        {
          hint: "Nothing was changed. Restore to an earlier position instead.",
        },
      );
    }
    if (dataSet.pending) throw pendingError(dataSet.name);
    const handle = {
      id: originOf(dataSet),
      name: dataSet.name,
      timeline: runner.context.timeline,
    };
    return { handle, name: { dataSet: dataSet.name, key: decodeKey(key) } };
  }
}

class Reversals {
  readonly #byName = new Map<string, Reversal>();
  #bytes = 0;

  add({ position, events, changes }: Commit): void {
    if (events.some(({ type }) => type === "drop" || type === "load")) {
      throw new StillOpenError(
        "UNSUPPORTED",
        `Position ${position} dropped or loaded a data set, and has no before images.`,
        {
          hint: "Restore that data set to an earlier position instead.",
        },
      );
    }
    for (const { key, before, after } of changes) {
      const name = byteString(key);
      const known = this.#byName.get(name);
      // Copies, so that they do not keep the whole log in memory.
      const reversal = known ?? {
        key,
        before: copyOf(before as Uint8Array | undefined),
        after: undefined,
      };
      if (!known) this.#bytes += BYTES_PER_CHANGE + key.length + (reversal.before?.length ?? 0);
      this.#bytes += (after?.length ?? 0) - (reversal.after?.length ?? 0);
      checkTransactionSize(this.#bytes);
      this.#byName.set(name, { ...reversal, after: copyOf(after) });
    }
  }

  noteLater({ position, changes }: Commit): void {
    for (const { key } of changes) {
      const reversal = this.#byName.get(byteString(key));
      if (reversal) reversal.changedAt ??= position;
    }
  }

  list(): Reversal[] {
    return [...this.#byName.values()].filter(
      ({ before, after, changedAt }) => changedAt || !same(before, after),
    );
  }
}

const copyOf = (bytes: Uint8Array | undefined): Buffer | undefined => bytes && Buffer.from(bytes);

function same(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  return a && b ? asBuffer(a).equals(b) : a === b;
}

function conflictError(
  records: readonly (RecordName & { position: number | undefined })[],
): StillOpenError {
  const shown = records
    .slice(0, NAMES_SHOWN)
    .map(
      ({ dataSet, key, position }) =>
        `${JSON.stringify(key)} in ${JSON.stringify(dataSet)}${position ? ` (at ${position})` : ""}`,
    );
  const more = records.length > NAMES_SHOWN ? `, and ${records.length - NAMES_SHOWN} more` : "";
  return new StillOpenError("CONFLICT", `Later commits have changed ${shown.join(", ")}${more}.`, {
    hint: "Nothing was changed. Undo a range that takes in those commits too, or mend the records by hand.",
    details: { records },
  });
}
