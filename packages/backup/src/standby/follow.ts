import { type ErrorCode, isStillOpenError, type StillOpenError } from "@stillopen/core";
import { wait } from "@stillopen/objects/internal";
import { millisecondsOf } from "../duration.js";
import { PAUSE_BEFORE_NOTICE_MS } from "../repository/notices.js";
import type { RestoreOptions } from "../restore/restore-into.js";
import type { Bell } from "./bell.js";
import type { StandbyEvent } from "./events.js";
import { Lookout } from "./lookout.js";
import type { Course, Mirror } from "./mirror.js";

const POLL_MS = 1000;
/** After a commit the next is likely. So the pause is this share of the time since, and at least that of the usual one. */
const BUSY = { ofQuiet: 1 / 8, ofUsual: 1 / 4 };
/** Past this, the next shipment is sure to come with a notice, if its source has those. */
const QUIET_MS = PAUSE_BEFORE_NOTICE_MS + 2000;
const RETRY_MS = { first: 250, inOutage: 5000, most: 60_000 };
/** A prune, or a program that has the target open, can spoil one try. */
export const PASSING: readonly ErrorCode[] = ["RETIRED", "CONFLICT"];
/** Only a person can mend these. */
export const LASTING: readonly ErrorCode[] = [
  "NOT_EMPTY",
  "UNSUPPORTED",
  "CLOSED",
  "INVALID_ARGUMENT",
];

/** What `follow` keeps current: a mirror, or one that moves together with others. */
export interface Followed extends Pick<Mirror, "origin" | "pending" | "warnings"> {
  /** The next look is for the log after this position. */
  readonly standing: { readonly position: number } | undefined;
  /** Whether the whole history has to be read again, whatever a look would show. */
  readonly isStale?: boolean;
  update(): Promise<Course | undefined>;
  advance(course: Course, through: number): Promise<void>;
  renew(): Promise<void>;
}

export interface Following {
  readonly signal: AbortSignal | undefined;
  /** The usual pause between looks, and the longest that a quiet source comes to. */
  readonly pollMs: number;
  idleMs(): number;
  /** Rings when a notice names the source. */
  readonly bell?: Bell;
  /** Runs whatever takes more than a look. */
  inTurn(work: () => Promise<void>): Promise<void>;
  /** Whether a failure that will not pass by itself is to be thrown. Otherwise it is reported, and tried again. */
  isFatal(code: ErrorCode): boolean;
  /** After each reading of the whole history, whether the target has caught up, has failed, or has no backup yet. */
  onSettled(): void;
  onEvent(event: StandbyEvent): void;
}

export function pollMsOf({ pollEvery }: RestoreOptions): number {
  return pollEvery === undefined ? POLL_MS : millisecondsOf("pollEvery", pollEvery);
}

function mayPass({ code, details }: StillOpenError): boolean {
  return code === "UNAVAILABLE" || PASSING.includes(code) || details.wasKilled === true;
}

/** Keeps a target current until the signal aborts. */
export async function follow(mirror: Followed, how: Following): Promise<void> {
  const { signal, onEvent, bell } = how;
  let lookout: Lookout | undefined;
  let warnings: readonly string[] = [];
  let [failures, movedAt] = [0, Number.NEGATIVE_INFINITY];

  async function catchUp(): Promise<void> {
    const at = mirror.standing;
    const hasRung = bell?.answer() ?? false;
    const news =
      lookout && at && !mirror.isStale ? await lookout.look(at.position, hasRung) : "unclear";
    if (news === "nothing") return;
    await how.inTurn(async () => {
      // A database that is still an empty file counts as absent, and so is not open.
      if (news !== "unclear" && mirror.origin) {
        const pending = mirror.pending.length;
        await mirror.advance(news, news.timeline.head);
        // An unlogged load may be in a backup that was not there at the last reading.
        if (mirror.pending.length <= pending) return;
      }
      const course = await mirror.update();
      lookout = course && new Lookout(course);
      how.onSettled();
    });
  }

  function tellWarnings(): void {
    for (const message of mirror.warnings)
      if (!warnings.includes(message)) onEvent({ type: "warning", message });
    ({ warnings } = mirror);
  }

  while (!signal?.aborted) {
    const [before, startedAt] = [mirror.standing?.position, performance.now()];
    try {
      await catchUp();
    } catch (error) {
      if (signal?.aborted) break;
      if (!isStillOpenError(error) || (!mayPass(error) && how.isFatal(error.code))) throw error;
      const isOutage = error.code === "UNAVAILABLE";
      // What has failed on the strength of one listing is tried at once with the whole history.
      const mayBeStale = lookout !== undefined && !isOutage;
      lookout = undefined;
      if (mayBeStale) continue;
      onEvent({ type: "problem", error });
      if (!mayPass(error)) how.onSettled();
      const most = isOutage ? RETRY_MS.inOutage : RETRY_MS.most;
      await wait(Math.min(RETRY_MS.first * 2 ** failures++, most), signal);
      continue;
    }
    tellWarnings();
    if (failures > 0) onEvent({ type: "recovered" });
    failures = 0;
    const now = performance.now();
    if (mirror.standing?.position !== before) movedAt = now;
    const busyMs = Math.max((now - movedAt) * BUSY.ofQuiet, how.pollMs * BUSY.ofUsual);
    const canRest = bell?.hasEverRung && startedAt - movedAt > QUIET_MS;
    const pauseMs = canRest ? how.idleMs() : Math.min(busyMs, how.idleMs());
    const leftMs = Math.max(startedAt + pauseMs - now, 0);
    await (bell ? bell.wait(leftMs, signal) : wait(leftMs, signal));
  }
  // Without it the target is just as whole, so a failure here is no reason to end badly.
  if (failures === 0 && mirror.standing) await mirror.renew().catch(() => {});
}
