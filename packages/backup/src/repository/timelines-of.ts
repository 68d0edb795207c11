import type { LogObject } from "./log-object.js";
import type { LogReceipt, Manifest } from "./manifest.js";
import type { Cut } from "./pruning-marks.js";
import { Timeline } from "./timeline.js";

export interface Archive {
  readonly log: readonly LogObject[];
  readonly cuts: readonly Cut[];
  readonly logReceipts: readonly LogReceipt[];
  /** Backups that were published, though their manifests are gone or damaged. */
  readonly vouched: ReadonlySet<string>;
}

/** Sorts backups into timelines, and decides which log counts for each. */
export function timelinesOf(manifests: readonly Manifest[], archive: Archive): Timeline[] {
  return [...new Set(manifests.map(({ timeline }) => timeline))].map((id) => {
    const ofThis = <T extends { timeline: string }>(all: readonly T[]): T[] =>
      all.filter(({ timeline }) => timeline === id);
    const [backups, log] = [ofThis(manifests), ofThis(archive.log)];
    const withLog = (counted: readonly LogObject[]): Timeline =>
      new Timeline(id, backups, counted, ofThis(archive.cuts), ofThis(archive.logReceipts));
    const published = new Set([...archive.vouched, ...backups.map((each) => each.id)]);
    const isSure = ({ backup }: LogObject): boolean => !backup || published.has(backup);
    const sure = withLog(log.filter(isSure));
    if (log.every(isSure)) return sure;

    // The rest may be a forked copy's, or about to be swept. It counts only where a backup shows,
    // by lacking it, that it was joined while its own backup stood.
    const lacking = backups.filter(
      ({ recoveryTime, end }) => !sure.hasLog(recoveryTime.position, end.position),
    );
    const isNeeded = ({ first, end }: LogObject): boolean =>
      lacking.some(
        (each) => first <= each.end.position && end.position > each.recoveryTime.position,
      );
    return withLog(log.filter((object) => isSure(object) || isNeeded(object)));
  });
}
