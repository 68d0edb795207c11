import {
  type Attachment,
  checkOptions,
  type Driver,
  Ledger,
  type Source,
  StillOpenError,
} from "@stillopen/core/internal";
import { limitBacklog } from "./backlog.js";
import { isEarlyPin } from "./location-key.js";
import { type SourceOptions, sourceEntries, sourceOf } from "./locations.js";
import { Reports, readReports } from "./reports.js";
import { type OpenSource, openSource } from "./sources/open-source.js";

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
  const session = await openSource(from, "watch");
  const ledger = new Ledger(session.notes);
  try {
    const attachments = await ledger.attachments();
    const detached = await chosenOf(ledger, attachments, wanted, from.location);
    const remaining = attachments.filter((each) => !detached.includes(each));
    // A repository that was never reached has problems to report, and no attachment.
    const reported = (await readReports(session.notes)).some(
      ({ location, problem }) => location === wanted && problem !== undefined,
    );
    // A backup need not attach, and a script that detaches after each one has done nothing wrong.
    const backedUp = (await ledger.copies()).some(({ location }) => location === wanted);
    if (detached.length === 0 && !reported && !backedUp) {
      const others = listOf(remaining);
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
      if (!remaining.some((each) => each.location === location)) await forget(session, location);
    }
    await session.retire?.();
    return { detached, remaining };
  } finally {
    await session.close();
  }
}

async function forget(session: OpenSource, location: string): Promise<void> {
  await new Reports(session.notes, location).clear();
  await limitBacklog(session, location, {});
}

/** Disks that take turns at one location are different repositories, and the others still need their log. */
async function chosenOf(
  ledger: Ledger,
  attachments: readonly Attachment[],
  wanted: string,
  source: string,
): Promise<Attachment[]> {
  const byId = attachments.find(({ repository }) => repository === wanted);
  const there = attachments.filter(({ location }) => location === (byId?.location ?? wanted));
  const settled = there.filter((each) => !isEarlyPin(each));
  if (byId) return settled.some((each) => each !== byId) || isEarlyPin(byId) ? [byId] : there;

  // Holds that were given one label go together.
  const holds = new Set((await ledger.copies()).map(({ id }) => id));
  if (settled.length <= 1 || settled.every(({ repository }) => holds.has(repository))) return there;
  const ids = settled.map(({ repository }) => repository);
  const each = settled.map(
    ({ repository, position, time }) =>
      `${repository} (has up to position ${position}, ${new Date(time).toISOString()})`,
  );
  throw new StillOpenError(
    "INVALID_ARGUMENT",
    `${source} keeps its log for ${ids.length} repositories at ${wanted}: ${each.join(", ")}.`,
    { hint: "Nothing was detached. Give the id of the one that is meant.", details: { ids } },
  );
}

function listOf(attachments: readonly Attachment[]): string {
  return attachments.map(({ location, repository }) => `${location} (${repository})`).join(", ");
}
