import { type Batch, endOf, StillOpenError } from "@stillopen/core";
import { earliestPoint } from "../log/open-log.js";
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
  const start = (await earliestPoint(engine.parts, from)) ?? engine.replica.head;
  if (start.position >= from && older) {
    for await (const batch of older(from, start.position)) yield batch;
  }
  for await (const batch of engine.readLog(start, head)) {
    if (endOf(batch).position >= from) yield batch;
  }
}

export function logGoneError(position: number): StillOpenError {
  return new StillOpenError("RETIRED", `The log of position ${position} is no longer at hand.`, {
    hint: "Give a repository that has it (--repository).",
  });
}
