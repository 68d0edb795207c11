import { type Batch, endOf, isStillOpenError, StillOpenError } from "@stillopen/core";
import { notedFloor } from "../log/commit-log.js";
import { earliestPoint } from "../log/earliest-point.js";
import type { Engine } from "../updater/engine.js";

/** Batches from elsewhere, in order, that hold the positions `from` to `through`, as far as it has them. */
export type OlderLog = (from: number, through: number) => AsyncIterable<Batch>;

/** The store's batches from the one that holds a position up to the head, from its log or else from `older`. */
export async function* batchesFrom(
  engine: Engine,
  from: number,
  head: number,
  older?: OlderLog,
): AsyncGenerator<Batch> {
  for (let next = from, tried = -1; next <= head; ) {
    const { sink, coordinator } = engine.parts;
    const floor = sink.kind === "appending" ? await notedFloor(coordinator) : 0;
    const start = (await earliestPoint(sink, Math.max(floor, next))) ?? engine.replica.head;
    if (start.position >= next && older) yield* older(next, start.position);
    next = Math.max(next, start.position + 1);
    try {
      for await (const batch of engine.readLog(start, head)) {
        const { position } = endOf(batch);
        if (position >= next) yield batch;
        next = Math.max(next, position + 1);
      }
      return;
    } catch (error) {
      // Nothing keeps the log for this reader, so its start can move on meanwhile.
      if (!isStillOpenError(error, "RETIRED", "DAMAGED") || start.position <= tried) throw error;
      tried = start.position;
    }
  }
}

export function logGoneError(position: number): StillOpenError {
  return new StillOpenError("RETIRED", `The log of position ${position} is no longer at hand.`, {
    hint: "Give a repository that has it (--repository).",
  });
}
