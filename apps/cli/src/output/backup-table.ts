import type { BackupInfo } from "@stillopen/backup";
import prettyBytes from "pretty-bytes";
import { isoOf, recordsIn, withCommas } from "./format.js";
import { tableOf } from "./table.js";

/** Empty if there are no backups. */
export function backupTable(backups: readonly BackupInfo[]): string[] {
  if (backups.length === 0) return [];
  const grouped = backups.some(({ group }) => group);
  const named = backups.some(({ source }) => source !== backups[0]?.source);
  const counted = backups.every(({ kind }) => kind === "sqlite") ? "Pages" : "Records";
  const rows = backups.map((backup) => [
    `${backup.id}${backup.parent ? "+" : ""}${backup.partial ? "*" : ""}`,
    isoOf(backup.startedAt).replace(/\.\d+/, ""),
    backup.mode,
    backup.position,
    withCommas(recordsIn(backup.dataSets)),
    prettyBytes(backup.copyBytes + backup.logBytes),
    ...(grouped ? [backup.group ?? ""] : []),
    ...(named ? [backup.source] : []),
  ]);
  return [
    ...tableOf(
      [
        "Backup",
        "Started",
        "Mode",
        "Position",
        counted,
        "Size",
        ...(grouped ? ["Common point"] : []),
        ...(named ? ["Source"] : []),
      ],
      rows,
    ),
    ...(backups.some(({ parent }) => parent) ? ["  + an increment over an earlier backup"] : []),
    ...(backups.some(({ partial }) => partial) ? ["  * of chosen data sets only"] : []),
  ];
}
