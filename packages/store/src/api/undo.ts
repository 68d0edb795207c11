import { dataSetOf, type State, StillOpenError, throwIfAborted } from "@stillopen/core";
import { decodeKey, type Key, keyText } from "../encoding/keys.js";
import { LIMITS } from "../limits.js";
import { batchesFrom, logGoneError, type OlderLog } from "./past-commits.js";
import { type Named, originOf, pendingError } from "./resolve.js";
import { type Reversal, Reversals, same } from "./reversals.js";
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
  const all = await runner.call(async () => {
    const reversals = new Reversals();
    let next = from;
    for await (const { commits } of batchesFrom(runner.engine, from, head, older)) {
      throwIfAborted(options.signal);
      for (const commit of commits) {
        if (commit.position < next) continue;
        if (commit.position > next++) throw logGoneError(next - 1);
        if (commit.position <= to) await reversals.add(commit);
        else await reversals.noteLater(commit);
      }
    }
    if (next <= head) throw logGoneError(next);
    return reversals.list();
  });
  const { timeline } = runner.context;
  const named = all.map((reversal) => ({ reversal, ...nameOf(reversal, state, timeline) }));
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
      tx.maxBytes = LIMITS.undoBytes;
      // Commits have gone on since the log was read.
      const changed: typeof named = [];
      for (let at = 0; at < named.length; at += PARALLEL_READS) {
        const some = named.slice(at, at + PARALLEL_READS);
        const now = await Promise.all(
          some.map(({ handle, reversal }) => tx.read(handle, Buffer.from(reversal.key))),
        );
        changed.push(...some.filter(({ reversal }, index) => !same(now[index], reversal.after)));
      }
      refuseIf(changed);
      for (const { handle, reversal } of named)
        tx.write(handle, Buffer.from(reversal.key), reversal.before);
    },
    "own",
    options.signal,
  );
  return { position, records };
}

function nameOf(
  { key }: Reversal,
  { dataSets }: State,
  timeline: string,
): { handle: Named; name: RecordName } {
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
  const handle = { id: originOf(dataSet), name: dataSet.name, timeline };
  return { handle, name: { dataSet: dataSet.name, key: decodeKey(key) } };
}

function conflictError(
  records: readonly (RecordName & { position: number | undefined })[],
): StillOpenError {
  const shown = records
    .slice(0, NAMES_SHOWN)
    .map(
      ({ dataSet, key, position }) =>
        `${keyText(key)} in ${JSON.stringify(dataSet)}${position ? ` (at ${position})` : ""}`,
    );
  const more = records.length > NAMES_SHOWN ? `, and ${records.length - NAMES_SHOWN} more` : "";
  return new StillOpenError("CONFLICT", `Later commits have changed ${shown.join(", ")}${more}.`, {
    hint: "Nothing was changed. Undo a range that takes in those commits too, or mend the records by hand.",
    details: { records },
  });
}
