import { damaged, StillOpenError } from "@stillopen/core";
import { isProbe } from "@stillopen/objects/internal";
import { parseFormat1Marker } from "../repository/format-1.js";
import { parseLogName } from "../repository/log-object.js";
import { backupOfCopyObject } from "../repository/manifest.js";
import { parseMarkName } from "../repository/marks.js";
import { hiddenBackups } from "../repository/older-versions.js";
import { isRemovalName } from "../repository/removals.js";
import type { Repository } from "../repository/repository.js";
import { SOURCES } from "../repository/source-records.js";

const LOOKED_AT = 10_000;
const KEY = /^keys\/[0-9a-f]{16}$/;
/** What a new volume, a file manager or a cloud console leaves in an empty place. */
const NO_DATA = /^lost\+found(\/|$)|(^|\/)(\.[^/]*|thumbs\.db|desktop\.ini|)$/i;

/**
 * Whether nothing has ever been backed up to a location, so that an app may start empty. It throws
 * where the location holds anything but what an unfinished first backup leaves.
 */
export async function holdsNoBackup(
  repository: Repository,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const access = await repository.find(signal);
  if (access && (await access.vault.objects.holdsAnything(SOURCES))) return false;
  const history = await access?.history({ from: Infinity });
  if (history && history.timelines.length + history.unreadable.length > 0) return false;
  if (!history) await repository.checkNoStore("REPOSITORY_NOT_FOUND", signal);

  const other = (await repository.someNames(LOOKED_AT, signal)).find((name) => !isHarmless(name));
  const hidden = await hiddenBackups(repository.objectsWith(signal), access);
  if (hidden) throw hidden;
  if (other === undefined) return true;
  // A first backup may have been published meanwhile.
  if ((await (await repository.find(signal))?.history())?.timelines.length) return false;
  const { location } = repository;
  if (parseLogName(other)) {
    throw damaged(`The repository at ${location} has archived log, and has lost every backup.`, {
      hint: "Put its backups/ and copies/ back. To start empty all the same, use a new location.",
    });
  }
  throw new StillOpenError(
    "NOT_EMPTY",
    `${location} has no backup of ours, but holds other data, such as ${JSON.stringify(other)}.`,
    {
      hint: "Check the location. If another tool's backups are there, restore with that tool, and give StillOpen a folder or prefix of its own.",
    },
  );
}

function isHarmless(name: string): boolean {
  const isOfUnfinished =
    backupOfCopyObject(name) ??
    parseLogName(name)?.backup ??
    parseMarkName(name) ??
    parseFormat1Marker(name);
  return (
    isOfUnfinished !== undefined ||
    isRemovalName(name) ||
    KEY.test(name) ||
    NO_DATA.test(name) ||
    isProbe(name)
  );
}
