import {
  type Batch,
  type DataSetState,
  damaged,
  encodedBytesOf,
  ForwardRecovery,
  firstPositionOf,
  type Point,
  type Refresher,
  type State,
} from "@stillopen/core/internal";
import { forwardProgress, type Report } from "../long-call.js";
import { readArchive } from "../repository/archive-reader.js";
import type { Access } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import { LaterImages } from "../restore/later-images.js";
import { Stage } from "./stage.js";

/** A target that is far behind moves in steps of about this much log, each of which a kill leaves in place. */
const STEP_BYTES = 8 * 2 ** 20;

export interface Advance {
  readonly access: Access;
  readonly timeline: Timeline;
  readonly target: Refresher;
  /** Where the target stands. A plain restore does not note the stamp. */
  readonly from: Omit<Point, "stamp"> & { readonly stamp?: string | undefined };
  readonly dataSets: readonly DataSetState[];
  readonly through: number;
  /** For a target that must be seen at no point on the way. */
  readonly inOneStep: boolean;
  readonly report: Report;
  /** Gets each step once its tallies have been checked. */
  commit(stage: Stage, state: State): Promise<void>;
}

/** Moves a target forward through a timeline's log. */
export async function advance(job: Advance): Promise<void> {
  const { access, timeline, through, report } = job;
  const log = logAfter(job);
  let state: State = { point: { ...job.from, stamp: "" }, dataSets: job.dataSets };
  try {
    while (state.point.position < through) {
      await using stage = new Stage(job.target);
      const images = new LaterImages(access, timeline, through);
      let hasLoads = false;
      const recovery: ForwardRecovery = new ForwardRecovery(stage, state, {
        supply: (event) => {
          hasLoads = true;
          return images.supply(event, recovery);
        },
      });
      recovery.trust(state.dataSets);
      try {
        // The copy of an unlogged load can be later than its commit, and is right only at `through`.
        for (
          let bytes = 0;
          recovery.point.position < through && (job.inOneStep || hasLoads || bytes < STEP_BYTES);
        ) {
          const batch = (await log.next()).value as Batch;
          await recovery.apply(batch, through);
          bytes += bytesOf(batch);
          await report(forwardProgress(job.from.position, recovery.point.position, through));
        }
        await images.rewind(recovery);
        state = await recovery.finish();
      } finally {
        await recovery.settle();
      }
      await job.commit(stage, state);
    }
  } finally {
    await log.return(undefined);
  }
}

/** The target can stand within a batch, whose earlier commits are then left out. */
async function* logAfter({ access, timeline, from, through }: Advance): AsyncGenerator<Batch> {
  const { position, stamp } = from;
  for await (const batch of readArchive(access, timeline, { position }, through)) {
    const first = firstPositionOf(batch);
    if (first > position + 1) {
      yield batch;
      continue;
    }
    if (stamp !== undefined && stamp !== (first > position ? batch.previous : batch.stamp)) {
      throw damaged(`The archive has another commit at position ${position} than the target.`, {
        details: { diverged: true },
      });
    }
    yield { ...batch, commits: batch.commits.slice(position + 1 - first) };
  }
}

function bytesOf({ commits }: Batch): number {
  let bytes = 0;
  for (const { changes, pieces } of commits) {
    if (pieces) return STEP_BYTES;
    for (const change of changes) bytes += encodedBytesOf(change);
  }
  return bytes;
}
