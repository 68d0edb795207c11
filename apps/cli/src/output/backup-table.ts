import type { BackupInfo } from "@stillopen/backup";
import prettyBytes from "pretty-bytes";
import { isoOf, recordsIn } from "./format.js";
import { tableOf } from "./table.js";

/** Empty if there are no backups. */
export function backupTable(backups: readonly BackupInfo[]): string[] {
  if (backups.length === 0) return [];
  const rows = backups.map((backup) => [
    `${backup.id}${backup.parent ? "+" : ""}${backup.partial ? "*" : ""}`,
    isoOf(backup.startedAt).replace(/\.\d+/, ""),
    backup.mode,
    backup.position,
    recordsIn(backup.dataSets).toLocaleString("en-US"),
    prettyBytes(backup.copyBytes + backup.logBytes),
  ]);
  return [
    ...tableOf(["Backup", "Started", "Mode", "Position", "Records", "Size"], rows),
    ...(backups.some(({ parent }) => parent) ? ["  + an increment over an earlier backup"] : []),
    ...(backups.some(({ partial }) => partial) ? ["  * of chosen data sets only"] : []),
  ];
}
