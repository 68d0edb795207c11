import { type Batch, damaged, type SurvivingLogs } from "@stillopen/core";
import { archiveOf, chainLog, type LogHolder } from "../repository/log-chain.js";
import type { Access } from "../repository/repository.js";
import type { Plan, Sequel } from "./plan.js";

/** The log from a backup's Recovery Time to the target: the archive, then the surviving logs. */
export function logOf(
  access: Access,
  { timeline, backup, position, surviving }: Plan,
): AsyncGenerator<Batch> {
  return chainLog(backup.recoveryTime, position, [
    archiveOf(access, timeline, position),
    surviving && reaching(surviving, position),
  ]);
}

export function logOfSequel({ logs, point, position }: Sequel): AsyncGenerator<Batch> {
  return chainLog(point, position, [reaching(logs, position)]);
}

/** A chain stops reading at the position, so it comes to the end only of logs that fall short. */
function reaching(logs: SurvivingLogs, position: number): LogHolder {
  return async function* (after) {
    yield* logs.log(after);
    throw damaged(`The logs at ${logs.location} no longer reach position ${position}.`);
  };
}
