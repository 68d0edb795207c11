import type { Batch, Point } from "@stillopen/core";
import { endOf } from "@stillopen/core";
import type { LogParts } from "../location/parts.js";
import { type CommitLog, holeError } from "./commit-log.js";
import { NumberedLog } from "./numbered-log.js";
import { SegmentLog } from "./segment-log.js";

/** `name` is the log to append to, where there can be several. */
export function openCommitLog(
  parts: LogParts,
  location: string,
  name: string,
  after: Point,
): CommitLog {
  const { sink, coordinator } = parts;
  return sink.kind === "appending"
    ? new SegmentLog(sink, coordinator, location, name, after)
    : new NumberedLog(sink, coordinator, location, after);
}

/** The batches after a point, through the one that holds a position, or to the end. */
export async function* readLog(
  parts: LogParts,
  location: string,
  after: Point,
  through?: number,
): AsyncGenerator<Batch> {
  let { position } = after;
  if (through !== undefined && position >= through) return;
  for await (const batch of openCommitLog(parts, location, "reader", after).read(true)) {
    yield batch;
    position = endOf(batch).position;
    if (through !== undefined && position >= through) return;
  }
  if (through !== undefined) throw holeError(location, position, through);
}
