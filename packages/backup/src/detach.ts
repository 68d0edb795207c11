import {
  type Attachment,
  checkOptions,
  type Driver,
  Ledger,
  type Source,
  StillOpenError,
} from "@stillopen/core";
import { type SourceOptions, sourceEntries, sourceOf } from "./locations.js";
import { Reports, readReports } from "./protect/reports.js";

export interface DetachResult {
  readonly detached: readonly Attachment[];
  /** The repositories for which the source still keeps its log. */
  readonly remaining: readonly Attachment[];
}

/**
 * Stops a source keeping its log for a repository, given by its handle, its driver, its location or
 * its id. The repository is not contacted, so it may be gone. Its next backup may leave a gap.
 */
export async function detach(
  source: Source | Driver,
  repository: string | { readonly location: string },
  options: SourceOptions = {},
): Promise<DetachResult> {
  checkOptions("detach", sourceEntries, options);
  const wanted = typeof repository === "string" ? repository : repository?.location;
  const from = sourceOf(source, options);
  const session = await from.openSession("watch");
  const ledger = new Ledger(session.notes);
  try {
    const attachments = await ledger.attachments();
    const detached = attachments.filter(
      (each) => each.location === wanted || each.repository === wanted,
    );
    const remaining = attachments.filter((each) => !detached.includes(each));
    // A repository that was never reached has problems to report, and no attachment.
    const reported = (await readReports(session.notes)).some(
      ({ location, problem }) => location === wanted && problem !== undefined,
    );
    if (detached.length === 0 && !reported) {
      const others = remaining
        .map(({ location, repository }) => `${location} (${repository})`)
        .join(", ");
      throw new StillOpenError(
        "REPOSITORY_NOT_FOUND",
        `${wanted} is not attached to ${from.location}.`,
        {
          hint: others ? `These are: ${others}.` : "No repository is.",
        },
      );
    }
    for (const { repository } of detached) await ledger.detach(repository);
    for (const location of new Set([wanted, ...detached.map((each) => each.location)])) {
      if (!remaining.some((each) => each.location === location))
        await new Reports(session.notes, location).clear();
    }
    await session.retire?.();
    return { detached, remaining };
  } finally {
    await session.close();
  }
}
