import { History } from "../src/repository/history.ts";
import { Timeline } from "../src/repository/timeline.ts";

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
/** A Monday. */
export const START = Date.UTC(2024, 0, 1);

/** One commit an hour. */
export const pointAt = (position) => ({
  position,
  time: START + position * HOUR,
  stamp: `s${position}`,
});

/** A backup that needs the log after one position, through another. */
export function backupAt(from, to = from, rest = {}) {
  const { time } = pointAt(to);
  return {
    ...{ id: `b${to}`, timeline: "t", source: "t", member: "m", epoch: 1, replaces: {} },
    ...{ ancestry: { ancestors: [], seen: {} }, borrows: [], dataSets: [], log: [] },
    ...{ recoveryTime: pointAt(from), end: pointAt(to), startedAt: time, endedAt: time },
    ...rest,
  };
}

export function logObject(first, last, rest = {}) {
  return { name: `${first}-${last}`, timeline: "t", first, end: pointAt(last), size: 1, ...rest };
}

/** With one log object for each position, through `head`. */
export function timelineOf(backups, head = backups.at(-1).end.position, archive = {}) {
  const log = Array.from({ length: head }, (_, index) => logObject(index + 1, index + 1));
  return new Timeline(backups[0].timeline, backups, { log, ...archive });
}

/** Every backup has its receipt, but for those named. */
export function historyOf(timelines, withoutReceipt = []) {
  const publications = timelines
    .flatMap(({ backups }) => backups)
    .map(({ id }) => ({ id, receipt: withoutReceipt.includes(id) ? undefined : "receipt" }));
  return new History(timelines, timelines, [], [], { publications });
}
