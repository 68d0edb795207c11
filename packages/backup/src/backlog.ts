import {
  type Attachment,
  isStillOpenError,
  type KeptLog,
  Ledger,
  StillOpenError,
} from "@stillopen/core/internal";
import { keyOf } from "./location-key.js";
import type { BacklogOptions } from "./options/backup.js";
import type { OpenSource } from "./sources/open-source.js";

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
