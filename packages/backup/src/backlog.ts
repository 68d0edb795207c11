import {
  type Attachment,
  isStillOpenError,
  type KeptLog,
  Ledger,
  StillOpenError,
} from "@stillopen/core";
import * as v from "valibot";
import { keyOf } from "./location-key.js";
import type { OpenSource } from "./sources/open-source.js";

export interface BacklogOptions {
  /**
   * The most unshipped log to keep for this repository, in bytes, or "never" for no limit. The default
   * is half of the room that the volume would have without it. Past it, those commits become a gap.
   */
  readonly maxBacklog?: number | "never" | false | undefined;
}

export const backlogEntries = {
  maxBacklog: v.optional(
    v.union(
      [
        v.pipe(v.number(), v.minValue(1, "expected 1 or more")),
        v.picklist(["never"]),
        v.literal(false),
      ],
      'expected a number of bytes, or "never"',
    ),
  ),
};

/** The limit is kept with the source, whose own processes hold to it while none of ours runs. */
export async function limitBacklog(
  session: OpenSource,
  location: string,
  { maxBacklog }: BacklogOptions,
): Promise<void> {
  const unlimited = maxBacklog === "never" || maxBacklog === false;
  const bytes = unlimited ? Number.POSITIVE_INFINITY : maxBacklog && Math.ceil(maxBacklog);
  const write = (): Promise<void> =>
    new Ledger(session.notes).limitBacklog(keyOf(location), location, bytes);
  await write().catch(async (error) => {
    if (!isStillOpenError(error, "DISK_FULL") || !session.retire) throw error;
    await session.retire();
    await write();
  });
}

/** Undefined unless the log that an attachment needs is gone. Read `log` before the attachment. */
export function backlogLoss(
  log: KeptLog | undefined,
  attachment: Attachment | undefined,
): StillOpenError | undefined {
  if (!log || !attachment || attachment.position >= log.start) return undefined;
  return new StillOpenError(
    "LIMIT_EXCEEDED",
    `The backlog passed its limit and was given up, to keep the disk from filling. The commits from position ${attachment.position + 1} until the next backup will not be restore points.`,
    {
      hint: "Protect takes an increment once it reaches the repository. To keep more, free disk space or raise maxBacklog (--max-backlog).",
      details: { gapAfter: attachment.position },
    },
  );
}
