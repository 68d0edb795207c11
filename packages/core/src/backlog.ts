import type { Ledger } from "./ledger.js";

/** The log that a source has now. */
export interface KeptLog {
  /** It has the log after this position, and none before. */
  readonly start: number;
  /** The room that is left on its volume. Infinity where there is no volume to fill, as in a bucket. */
  readonly freeBytes: number;
  /** Where there is no volume: the limit for a backlog that was given none. Without it there is no limit. */
  readonly defaultLimit?: number;
  /** What the log after a position takes, to within a segment. */
  bytesAfter(position: number): number;
}

/** The most unshipped log to keep. Unless one was `given`, half of the room there would be without it. */
export function backlogLimit(given: number | undefined, bytes: number, freeBytes: number): number {
  return given ?? Math.floor((bytes + freeBytes) / 2);
}

/**
 * The position after which a source has to keep its log, or Infinity if nobody needs any.
 *
 * A backlog that passes its limit is given up whole, since log with a hole before it restores nothing.
 * That attachment then keeps nothing until its next backup, which is an increment.
 */
export async function neededAfter(
  ledger: Ledger,
  log: KeptLog,
  backupIsRunning: boolean,
): Promise<number> {
  const limits = await ledger.backlogLimits();
  const fits = (position: number, given: number | undefined): boolean => {
    const bytes = log.bytesAfter(position);
    return bytes <= backlogLimit(given ?? log.defaultLimit, bytes, log.freeBytes);
  };
  // A low limit must not fail the very backup that ends the gap, so this goes by the highest.
  if (backupIsRunning && [undefined, ...limits.values()].some((given) => fits(log.start, given)))
    return log.start;
  const kept = (await ledger.attachments()).filter(
    ({ position, location }) => position >= log.start && fits(position, limits.get(location)),
  );
  return Math.min(...kept.map(({ position }) => position));
}
