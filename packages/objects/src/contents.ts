import { isProbe } from "./conditions.js";
import type { Objects } from "./objects.js";

/** "store" is a store's data, with or without its logs. */
export type Contents = "store" | "logs" | "repository" | "other" | "nothing";

/** Where a store's data location and its log location each name the other. */
export const PAIRING_FOLDERS = { data: "pairing/", logs: "log/pairing/" } as const;

/** How the markers of a store that is being replaced start. Any other file in that folder is the user's. */
export const SWAP_MARKERS = "swap/replaced-";
/** Among them in a bucket: says which folder a store that has been replaced is in. */
export const HOME_POINTER = /-for-\d+-aside\.home$/;

const LOOKED_AT = 100;
/** An opening that was refused or killed can leave these, and they hold nothing. */
const TRACES = /^(store-keys\/|log\/(leases\/|hints\/|turn$|changes$))/;
/** A user's own folder may be called keys or backups too. */
const OF_REPOSITORY = /^(keys|backups)\/[0-9a-f]{16}(\/|$)/;

/** Needs no passphrase, and changes nothing. */
export async function whatIsAt(objects: Objects): Promise<Contents> {
  const some = await objects.list("", LOOKED_AT);
  if (some.length < LOOKED_AT && some.every(({ name }) => isProbe(name) || TRACES.test(name)))
    return "nothing";
  if (await objects.holds(PAIRING_FOLDERS.data)) return "store";
  if (await objects.holds(PAIRING_FOLDERS.logs)) return "logs";
  for (const folder of ["keys/", "backups/"]) {
    const listed = await objects.list(folder, LOOKED_AT);
    if (listed.some(({ name }) => OF_REPOSITORY.test(name))) return "repository";
  }
  const swaps = await objects.list(SWAP_MARKERS);
  return swaps.some(({ name }) => HOME_POINTER.test(name)) ? "store" : "other";
}

/** Follows a location in a message. */
export const HOLDS: Record<Contents, string> = {
  store: "holds a store",
  logs: "holds the logs of a store",
  repository: "is a repository",
  other: "holds other files",
  nothing: "is empty",
};
