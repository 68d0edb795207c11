import { type BackupResult, detach } from "@stillopen/backup";
import { isStillOpenError } from "@stillopen/core";
import { Violation } from "../violation.js";
import { work } from "./app.js";
import { backUp, interruptBackup } from "./backing-up.js";
import { checkNothingLost } from "./listing.js";
import { Protector } from "./protecting.js";
import { latest, restoreCopy } from "./restoring.js";
import type { Site, Story } from "./story.js";

/** Enough for the log to roll over, be written back and be retired, at most seeds' sizes. */
const BUSY_COMMITS = 10;

/** The repository is away while the backlog passes its limit. Protect has to go on by itself. */
export async function outgrowBacklog(story: Story, site: Site): Promise<void> {
  const { random, nemesis, kernel } = story.scene;
  const limit = random.integer(100, 1000);
  // The default limit is half of the room.
  const byDefault = random.chance(0.4);
  if (byDefault) nemesis.logRoomBytes = 2 * limit;
  const interrupted = random.chance(0.7) && (await interruptBackup(story, site));
  const protector = new Protector(
    story,
    site,
    { fullEvery: false, ...(!byDefault && { maxBacklog: limit }) },
    "LIMIT_EXCEEDED",
  );
  await protector.catchUp(await work(story, site, 1));
  const [struck, heard] = [nemesis.struck + 1, protector.events.length];
  story.away = true;
  nemesis.note("outage", kernel.current);
  await work(story, site, BUSY_COMMITS);
  const position = await work(story, site, 2);
  story.away = false;
  await protector.catchUp(position);
  await protector.stop();
  nemesis.logRoomBytes = Infinity;

  const backups = protector.events.slice(heard).filter((event) => event.type === "backup");
  const gap = await checkGap(
    story,
    site,
    byDefault ? "lack of room" : "a limit",
    interrupted,
    nemesis.struck === struck ? backups : undefined,
  );
  const [next] = backups;
  const told = protector.events.some(
    (event) => event.type === "problem" && event.error.code === "LIMIT_EXCEEDED",
  );
  if (gap && !told && nemesis.struck === struck)
    throw new Violation(
      "restore",
      "Protect has reported no problem, though its backlog was given up.",
    );
  if (gap && next) {
    if (!next.parent)
      throw new Violation("mending", `Protect ended a gap with a full backup: ${next.fullBecause}`);
    story.scene.count("increment by protect after a gap");
  }
  // So that the limit does not outlast this episode.
  await backUp(story, site, { maxBacklog: "never" });
}

/** The store stops keeping its log, and perhaps takes backups that do not attach it again. */
export async function detachAndGoOn(story: Story, site: Site): Promise<void> {
  const { scene } = story;
  const { random, nemesis } = scene;
  const interrupted = random.chance(0.7) && (await interruptBackup(story, site));
  site.keepsLogFrom = undefined;
  await story.persist("detach", { looks: true }, () =>
    detach(site.data, scene.repository, site.options).catch((error) => {
      // An attempt that was killed may have done it.
      if (!isStillOpenError(error, "REPOSITORY_NOT_FOUND")) throw error;
    }),
  );
  let cause = "detach";
  for (const attach of random.chance(0.5) ? [true] : [false, true]) {
    await work(story, site, BUSY_COMMITS);
    await work(story, site, 1);
    const struck = nemesis.struck;
    const kind = interrupted
      ? { mode: "fuzzy" as const, incremental: false }
      : { incremental: true };
    const result = await backUp(story, site, { attach, ...kind });
    const gap = await checkGap(
      story,
      site,
      cause,
      interrupted,
      nemesis.struck === struck ? [result] : undefined,
    );
    if (gap && result.parent) scene.count("increment after a gap");
    cause = "an unattached backup";
  }
}

/**
 * Returns whether a gap has opened since the last listing. `backups` are those taken since, if no
 * fault can have kept one from being reported: one of them has to warn of it.
 */
async function checkGap(
  story: Story,
  { timeline }: Site,
  cause: string,
  interrupted: boolean,
  backups: readonly BackupResult[] | undefined,
): Promise<boolean> {
  const { scene } = story;
  const before = timeline.head;
  await checkNothingLost(story);
  await restoreCopy(story, latest(story));
  const range = story.holdings.rangeOf({ timeline, position: timeline.head });
  if (!range || range.first <= before + 1) return false;
  if (backups?.every(({ warnings }) => warnings.length === 0))
    throw new Violation("restore", `Nobody was warned of the gap before ${range.first}.`);
  scene.count(`gap by ${cause}`);
  if (interrupted) scene.count("gap after an interrupted backup");
  return true;
}
