import { addressOf, encodeFrame, endOf, LogCursor, LogMerge, Tokens } from "../dist/index.js";

export const START = { position: 0, time: 0, stamp: "0".repeat(16) };
let stamps = 0;

/** The batch after a point, with one commit for each data set named. */
export function batchAfter(point, updater, dataSets = [1]) {
  return {
    updater,
    stamp: (++stamps).toString(16).padStart(16, "0"),
    previous: point.stamp,
    durable: point.position,
    time: point.time + 1,
    commits: dataSets.map((dataSet, index) => ({
      position: point.position + 1 + index,
      events: [],
      tallies: [{ dataSet, count: 1, digest: stamps }],
      changes: [
        { key: addressOf(dataSet, Buffer.from("k")), before: undefined, after: Buffer.from("v") },
      ],
    })),
  };
}

/** One batch for each updater named, each after the one before. */
export function chainAfter(point, updaters, dataSetsOf = (_index) => [1]) {
  const batches = [];
  for (const [index, updater] of updaters.entries()) {
    batches.push(batchAfter(index ? endOf(batches.at(-1)) : point, updater, dataSetsOf(index)));
  }
  return batches;
}

/** The bytes of one log, in which each updater has tokens of its own. */
export function logOf(batches) {
  const tokens = new Map(batches.map(({ updater }) => [updater, new Tokens()]));
  return Buffer.concat(batches.map((batch) => encodeFrame(batch, tokens.get(batch.updater))));
}

export const cursorOn = (log) => new LogCursor(async (at, length) => log.subarray(at, at + length));

export async function merged(logs, after = START) {
  const [merge, cursors, batches] = [new LogMerge(after), logs.map(cursorOn), []];
  for (let next = await merge.next(cursors); next; next = await merge.next(cursors)) {
    batches.push(next);
  }
  merge.checkAnchor();
  return batches;
}
