import { isStillOpenError, type KeptPoint, Ledger, type State } from "@stillopen/core";
import { keyOf } from "../location-key.js";
import type { OpenSource } from "../sources/open-source.js";

/**
 * The point at which a source came under protection, kept while its first backup waits for a turn. That
 * backup is then a snapshot of this point, so each commit made meanwhile is a restore point.
 */
export class FirstPoint {
  readonly state: State;
  /** When it was the source's last commit. */
  readonly time: number;
  readonly release: () => Promise<void>;

  private constructor(kept: KeptPoint, time: number) {
    this.state = kept.state;
    this.time = time;
    // What is not released ends with the session.
    this.release = () => kept.release().catch(() => {});
  }

  /** Undefined for a source that has been backed up to this location, or cannot keep a point. */
  static async keep(session: OpenSource, location: string): Promise<FirstPoint | undefined> {
    if (!session.keepPoint) return undefined;
    let kept: KeptPoint | undefined;
    try {
      const attachments = await new Ledger(session.notes).attachments();
      if (attachments.some((each) => each.location === location)) return undefined;
      const time = Date.now();
      kept = await session.keepPoint();
      if (kept) await pinEarly(session, location, kept.state.point.position);
      return kept && new FirstPoint(kept, time);
    } catch (error) {
      await kept?.release();
      // If the cause lasts, the first backup meets it too, and reports it.
      if (!isStillOpenError(error)) throw error;
      return undefined;
    }
  }
}

/** Has a source keep its log for a location, from before the repository has a backup of it. */
export function pinEarly({ notes }: OpenSource, location: string, position: number): Promise<void> {
  const repository = keyOf(location);
  return new Ledger(notes).attach({
    repository,
    location,
    position,
    time: Date.now(),
    stamp: repository,
  });
}
