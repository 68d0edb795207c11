import {
  type BlockOutline,
  type Capture,
  compareKeys,
  type DataSetState,
  damaged,
  EVERY_ADDRESS,
  isStillOpenError,
  type KeyRange,
  naturalSchema,
  outlineOf,
  type Participant,
  type RecoveryBasis,
  rangeOfDataSet,
  type SourceBlock,
  type State,
  StillOpenError,
  stateSchema,
  successorOf,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { brokenContract, checkFromSource } from "./checks.js";

export const BAD_SOURCE_HINT =
  "Nothing was published. For a store, restore an earlier backup with its logs as surviving logs: that loses no commit. For a database, check the file and its disk: the next backup takes it as it is, after a gap.";

/** A source's block, known to be well formed, in order, and no older than the Recovery Time. */
export interface CheckedBlock extends Required<SourceBlock>, BlockOutline {
  /** The first address that it answers for. */
  readonly start: Uint8Array;
}

/** A capture as the engine uses it: checked, and with its defaults filled in. */
export interface CheckedCapture {
  readonly state: State;
  /** False if the tallies in `state` are only zeros, and the copy has to be counted. */
  readonly isCounted: boolean;
  readonly basis: RecoveryBasis;
  readonly participants: readonly Participant[];
  /** Whether its next increment can do without the log. */
  readonly knowsChanges: boolean;
  /** A data set's records, from an address on. The default is all. */
  blocks(dataSet: DataSetState, from?: Uint8Array): AsyncIterable<CheckedBlock>;
  changedSince(position: number): Promise<AsyncIterable<CheckedBlock> | undefined>;
  /** Once the copy is made: the state with its tallies, if the source has only then come to know them. */
  counted(): Promise<State | undefined>;
  settledState(): Promise<State | undefined>;
}

const captureSchema = v.object({
  state: stateSchema,
  basis: v.picklist(["request", "head", "oldest-buffered", "closed"]),
  blocks: v.function(),
});
const blockSchema = v.object({
  bytes: v.instance(Uint8Array),
  watermark: v.optional(naturalSchema),
});

export function checkedCapture(capture: Capture, hasLog: boolean): CheckedCapture {
  const { basis = "head", participants = [], blocks } = capture;
  const isCounted = !capture.counted && (hasLog || capture.changedSince !== undefined);
  const uncounted = (): State => ({
    point: capture.state.point,
    dataSets: capture.state.dataSets.map(({ id, name }) => ({ id, name, count: 0, digest: 0 })),
  });
  const state = isCounted ? (capture.state as State) : uncounted();
  checkFromSource("capture", captureSchema, { state, basis, blocks });
  if (state.dataSets.some(({ id }, index) => id <= (state.dataSets[index - 1]?.id ?? -1)))
    throw brokenContract("data sets are not in ascending order of id");

  const { position } = state.point;
  return {
    state,
    isCounted,
    basis,
    participants,
    knowsChanges: !hasLog || capture.changedSince !== undefined,
    async *blocks({ id, name }, from) {
      const whole = rangeOfDataSet(id);
      const range = from && compareKeys(from, whole.start) > 0 ? { ...whole, start: from } : whole;
      try {
        for await (const block of checked(
          capture.blocks(range),
          range,
          position,
          `data set ${JSON.stringify(name)}`,
        )) {
          if (block.deletions > 0) throw brokenContract("copy has a record with no value");
          yield block;
        }
      } catch (error) {
        throw isStillOpenError(error, "DAMAGED") ? damagedAtSource(name, error) : error;
      }
    },
    async changedSince(since) {
      const changes = await capture.changedSince?.(since);
      return changes && checked(changes, EVERY_ADDRESS, position, "its changes");
    },
    async counted() {
      if (!capture.counted) return undefined;
      const counted = { point: state.point, dataSets: await capture.counted() };
      checkFromSource("count", stateSchema, counted);
      return counted;
    },
    settledState: async () => capture.settledState?.(),
  };
}

/** No digest shows the order of records, so it is checked here. */
async function* checked(
  blocks: AsyncIterable<SourceBlock>,
  range: KeyRange,
  recoveryTime: number,
  what: string,
): AsyncGenerator<CheckedBlock> {
  let { start } = range;
  for await (const block of blocks) {
    checkFromSource("block", blockSchema, block);
    const { bytes, watermark = recoveryTime } = block;
    if (watermark < recoveryTime) {
      throw new StillOpenError(
        "NO_ANSWER",
        `Storage has ${what} only up to position ${watermark}, short of the Recovery Time ${recoveryTime}.`,
        {
          hint: "Nothing was published. A participant answered without writing back, or was left out.",
        },
      );
    }
    const outline = outlineOf(bytes, "One of its blocks");
    const { first, last } = outline;
    if (first && last && (compareKeys(first, start) < 0 || compareKeys(last, range.end) >= 0))
      throw damaged("Its records are out of order.");
    const next = last ? successorOf(last) : start;
    yield { ...outline, bytes, watermark, start };
    start = next;
  }
}

function damagedAtSource(dataSet: string, cause: Error): StillOpenError {
  return damaged(`Data set ${JSON.stringify(dataSet)} is damaged at the source. ${cause.message}`, {
    cause,
    hint: BAD_SOURCE_HINT,
    details: { dataSet },
  });
}
