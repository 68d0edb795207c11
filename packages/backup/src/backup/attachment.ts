import { Ledger, type Point } from "@stillopen/core";
import { claim } from "../claim.js";
import { keyOf, leaseNameOf } from "../location-key.js";
import { Reports } from "../reports.js";
import type { Manifest } from "../repository/manifest.js";
import { publish } from "../repository/publish.js";
import type { Access } from "../repository/repository.js";
import type { OpenSource } from "../sources/open-source.js";
import { isUnlogged } from "../unlogged.js";
import type { RunSettings } from "./settings.js";

export interface Attached {
  /** Whether the source now keeps its log for the repository. */
  readonly attached: boolean;
  /** Whether the log since the backup before was meant to be kept, so that a gap is news. */
  readonly expectedLog: boolean;
}

/**
 * Publishes a backup, and notes it at the source. The source keeps its log before the manifest can be
 * seen, and lets go of it only afterwards. `archived` is how far the repository has the log.
 * `needsLog` is false for a source whose next increment can do without it.
 */
export async function publishAndAttach(
  session: OpenSource,
  access: Access,
  settings: RunSettings,
  manifest: Manifest,
  archived: Point,
  needsLog: boolean,
  whenAllAreStored?: () => Promise<unknown>,
): Promise<Attached> {
  const ledger = new Ledger(session.notes);
  const { ids } = access;
  const { id, location, startedAt } = settings;
  const pins = await ledger.pins();
  const pinned = ids.find((each) => pins.has(each));

  const attached =
    (settings.attach ?? needsLog) ||
    (pinned !== undefined && (needsLog || (await isProtected(session, location))));
  // A folder's backup takes the next position, which no commit ever had.
  const lostCommits =
    !manifest.observed || manifest.gapAfter !== manifest.recoveryTime.position - 1;
  const expectedLog = lostCommits && (needsLog || pinned !== undefined);
  const attachment = { repository: pinned ?? (ids[0] as string), location, ...archived };
  const loads = manifest.dataSets.filter(isUnlogged);
  await ledger.remember({
    id,
    kind: "backup",
    location,
    logAfter: manifest.recoveryTime.position,
    time: startedAt,
    ...(pinned && lostCommits && manifest.gapAfter && { gapAfter: manifest.gapAfter }),
    ...(!manifest.chosen && {
      whole: { end: manifest.end.position, loads: loads.map((each) => each.id) },
    }),
  });
  await claim(session, ids);
  // A first backup's pin goes by the location until it is published, so that a failure can take it
  // away without touching one that another backup has made meanwhile.
  const early = keyOf(location);
  const pinsEarly = attached && !pinned && !pins.has(early);
  if (pinsEarly) await ledger.attach({ ...attachment, repository: early });
  try {
    await publish(access, manifest, whenAllAreStored);
  } catch (error) {
    // If this fails too, `status` shows the unfinished backup.
    if (pinsEarly) await ledger.detach(early).catch(() => {});
    throw error;
  }
  if (attached) await ledger.attach(attachment);
  // It may also be one that a killed backup or protect left.
  if (pinsEarly || pins.has(early)) await ledger.detach(early);
  // Hosts that created the repository at once each attached it under their own key.
  for (const each of ids)
    if (pins.has(each) && !(attached && each === attachment.repository)) await ledger.detach(each);
  await ledger.finish(id);
  if (!manifest.chosen) await ledger.noteBackedUp();
  return { attached, expectedLog };
}

/** Whether protect ships to a location, or did and has not been detached. */
async function isProtected({ notes, coordinator }: OpenSource, location: string): Promise<boolean> {
  const holders = (await coordinator?.holders()) ?? [];
  return (
    holders.some(({ name }) => name === leaseNameOf(location)) ||
    (await new Reports(notes, location).all()).has("shipping")
  );
}
