import { type Batch, damaged, endOf, type Point, type SurvivingLogs } from "@stillopen/core";
import { readArchive } from "../repository/archive-reader.js";
import type { Access } from "../repository/repository.js";
import type { Plan, Sequel } from "./plan.js";

/** The log from a backup's Recovery Time to the target: the archive, then the surviving logs. */
export async function* logOf(
  access: Access,
  { timeline, backup, position, surviving }: Plan,
): AsyncGenerator<Batch> {
  yield* readArchive(access, timeline, backup.recoveryTime, Math.min(position, timeline.head));
  if (surviving) yield* logThrough(surviving, timeline.end, position);
}

export function logOfSequel({ logs, point, position }: Sequel): AsyncGenerator<Batch> {
  return logThrough(logs, point, position);
}

async function* logThrough(
  logs: SurvivingLogs,
  after: Point,
  position: number,
): AsyncGenerator<Batch> {
  for await (const batch of logs.log(after)) {
    yield batch;
    if (endOf(batch).position >= position) return;
  }
  throw damaged(`The logs at ${logs.location} no longer reach position ${position}.`);
}
