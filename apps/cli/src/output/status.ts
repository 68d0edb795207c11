import type { Freshness, PatternStatus, RepositoryStatus, Status } from "@stillopen/backup";
import prettyBytes from "pretty-bytes";
import prettyMs from "pretty-ms";
import { countOf, isoOf } from "./format.js";
import { tableOf } from "./table.js";

const MAX_COPIES_SHOWN = 10;

export function linesOfStatus(status: Status): string[] {
  const { location, position, timeline, updaters, repositories, problems, healthy } = status;
  return [
    `${location} is ${healthy ? "healthy" : "unhealthy"}.`,
    ...problems.map((problem) => `Problem: ${problem}`),
    `Position ${position} of timeline ${timeline}`,
    `Updaters: ${updaters.join(", ") || "none"}`,
    ...repositories.flatMap(linesOfRepository),
    ...linesOfCopies(status),
  ];
}

export function linesOfPatternStatus({
  location,
  healthy,
  problems,
  sources,
}: PatternStatus): string[] {
  const rows = sources.map(({ source, position, repositories, healthy }) => [
    source,
    position,
    Math.max(0, ...repositories.map(({ backlog }) => backlog)),
    healthy ? "yes" : "no",
  ]);
  return [
    `${location} is ${healthy ? "healthy" : "unhealthy"}.`,
    ...problems.map((problem) => `Problem: ${problem}`),
    ...tableOf(["Source", "Position", "Backlog", "Healthy"], rows),
  ];
}

export function linesOfFreshness(found: Freshness): string[] {
  const { location, healthy, problems, protection, heartbeatAt, sources } = found;
  const heard = heartbeatAt === undefined ? "" : `; last heartbeat at ${isoOf(heartbeatAt)}`;
  return [
    `${location} is ${healthy ? "healthy" : "unhealthy"}.`,
    ...problems.map((problem) => `Problem: ${problem}`),
    `Protection: ${protection === "none" ? "backups only" : protection}${heard}`,
    ...sources.map(
      ({ source, id, timeline, position, lagMs, deleted }) =>
        `${id ? `${source ?? id}: position` : "Position"} ${position} of timeline ${timeline}, ${deleted ? "deleted" : `current ${prettyMs(lagMs)} ago`}`,
    ),
    `Size: ${prettyBytes(found.bytes)}, of which ${prettyBytes(found.logBytesPerDay)} is the last day's log`,
  ];
}

function linesOfRepository(repository: RepositoryStatus): string[] {
  const { location, protectedBy, position, backlog, lagMs, lastBackup, lastDrill } = repository;
  const drill =
    lastDrill && `${lastDrill.passed ? "passed" : "failed"} at ${isoOf(lastDrill.time)}`;
  return [
    "",
    `Repository ${location}`,
    `  Protected by: ${protectedBy ?? "no process just now"}`,
    position === undefined
      ? "  Not attached"
      : `  Has the log up to position ${position}; backlog ${countOf(backlog, "commit")}, lag ${prettyMs(lagMs)}`,
    ...linesOfBacklog(repository),
    `  Last backup: ${lastBackup ? `${lastBackup.id} at ${isoOf(lastBackup.time)}` : "none"}`,
    `  Last drill: ${drill ?? "none"}`,
  ];
}

function linesOfBacklog({
  position,
  backlogBytes,
  maxBacklogBytes,
  lastGap,
}: RepositoryStatus): string[] {
  const limit =
    maxBacklogBytes === undefined ? "no limit" : `limit ${prettyBytes(maxBacklogBytes)}`;
  const lines: string[] = [];
  if (position !== undefined && backlogBytes !== undefined)
    lines.push(`  Backlog size: ${prettyBytes(backlogBytes)} (${limit})`);
  if (lastGap)
    lines.push(
      `  Last gap: between positions ${lastGap.after} and ${lastGap.before}, ended at ${isoOf(lastGap.time)}`,
    );
  return lines;
}

function linesOfCopies({ copies }: Status): string[] {
  // A hold that keeps the log uses up the disk, so it is never hidden.
  const shown = copies.filter(
    ({ keepsLog }, index) => keepsLog || index >= copies.length - MAX_COPIES_SHOWN,
  );
  if (shown.length === 0) return [];
  const rows = shown.map(({ time, kind, id, logAfter, keepsLog, location }) => [
    isoOf(time),
    kind,
    id,
    `${logAfter}${keepsLog ? " (kept)" : ""}`,
    location ?? "",
  ]);
  const some =
    shown.length < copies.length ? ` (${shown.length} of ${copies.length}; --json has all)` : "";
  return [
    "",
    `Backups and holds${some}`,
    ...tableOf(["Time", "Kind", "Id", "Log after", "Went to"], rows),
  ];
}
