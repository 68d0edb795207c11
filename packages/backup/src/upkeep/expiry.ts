import { millisecondsOf } from "../duration.js";
import { Place } from "../repository/place.js";
import type { Access } from "../repository/repository.js";
import { readSourceRecords, type SourceRecord } from "../repository/source-records.js";
import { SERVER_SKEW_MS, surelyPassed } from "./ages.js";

/** How many other sources one prune asks what time has passed. The next prune asks others. */
const WITNESSES = 32;

/** What there is of a source that was deleted at least `keepDeleted` ago. */
export async function expiredOf(
  access: Access,
  keepDeleted: number | string | undefined,
): Promise<{ timelines: string[]; records: readonly string[] } | undefined> {
  const { place, top, history } = access;
  if (!place || keepDeleted === undefined) return undefined;
  // In this order, since a source that takes the name writes its record before its manifest.
  const { timelines } = await history({ from: Infinity });
  const record = await place.record(top);
  if (!record || !(await isDeletedFor(access, record, millisecondsOf("keepDeleted", keepDeleted))))
    return undefined;
  return { timelines: timelines.map(({ id }) => id), records: record.objects };
}

/**
 * A bucket dates the record, and prune checks our clock against the bucket's. In a folder the longest
 * silence since the deletion may be a leap of the clock, so the other sources' backups have to show the time.
 */
async function isDeletedFor(access: Access, record: SourceRecord, ms: number): Promise<boolean> {
  const [{ deletedAt, objects }, { top }, now] = [record, access, Date.now()];
  if (deletedAt === undefined || now - deletedAt < ms) return false;
  const recordedAt = (await top.objects.stat(objects.at(-1) as string))?.time;
  // The clock that dated the deletion may have been behind.
  if (recordedAt !== undefined) return now - (recordedAt - SERVER_SKEW_MS) >= ms;

  const times: number[] = [];
  const isShown = (): boolean => surelyPassed(deletedAt, times, now) >= ms;
  const others = isShown() ? [] : await readSourceRecords(top);
  const first = Math.floor(Math.random() * others.length);
  for (const other of [...others.slice(first), ...others.slice(0, first)].slice(0, WITNESSES)) {
    const { backups } = await new Place(top, other).accessFrom(access).history({ from: Infinity });
    for (const { endedAt } of backups) times.push(endedAt);
    if (isShown()) break;
  }
  return isShown();
}
