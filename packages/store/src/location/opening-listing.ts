import {
  HINT_FOLDER,
  LEASE_FOLDER,
  LOG_FOLDERS,
  MAPS,
  PAIRING_FOLDERS,
  SWAP_MARKERS,
} from "@stillopen/objects/internal";
import { HOLD_FOLDER } from "../hold/marker.js";
import { CLAIM } from "./identity.js";
import { KEYS, type Places } from "./place.js";

/** What says which store this is. */
const IDENTITY = [PAIRING_FOLDERS.data, PAIRING_FOLDERS.logs, KEYS.prefix];
/** The floor is among these once. Its look after the batches are read has to be a later one. */
const CONTENTS = [MAPS, HINT_FOLDER, ...LOG_FOLDERS];
const FOR_READER = [HOLD_FOLDER, SWAP_MARKERS, SWAP_MARKERS, ...IDENTITY, ...CONTENTS];
/** Twice before it writes its lease, and twice after. That write parts the two listings of the whole. */
const FOR_UPDATER = [...FOR_READER, LEASE_FOLDER, LEASE_FOLDER, LEASE_FOLDER, LEASE_FOLDER];

/**
 * Opening lists ten folders. Where they are all in one bucket, one listing serves for those before an updater
 * shows itself, and one for those after. Nothing else may use these places meanwhile.
 */
export function withSharedListings<T>(
  { data, logs }: Places,
  role: "reader" | "updater",
  open: () => Promise<T>,
): Promise<T> {
  const { remote, openStorage, openLogSink, openCoordinator } = data.driver;
  if (data !== logs || !remote || openStorage || openLogSink || openCoordinator) return open();
  const folders = role === "reader" ? FOR_READER : FOR_UPDATER;
  return data.objects.sharingListings({ folders, isAsExpected: isSettled }, open);
}

/** A store that is being made, copied or replaced needs each of its looks in their order. */
function isSettled(names: readonly string[]): boolean {
  const has = (folder: string): boolean => names.some((name) => name.startsWith(folder));
  return names.includes(CLAIM) && IDENTITY.every(has) && ![HOLD_FOLDER, SWAP_MARKERS].some(has);
}
