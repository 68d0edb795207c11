import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Driver } from "@stillopen/core";
import { local } from "@stillopen/driver-local";
import { Objects } from "@stillopen/objects";
import { openStore, type Store, type StoreOptions } from "@stillopen/store";

/** Plain data, so that it can be sent to another process. */
export interface Location {
  readonly kind: "disk" | "s3" | "azure";
  readonly path: string;
  /** The connection string of the demo's own Azurite. The user's variables stay the user's. */
  readonly azurite?: string | undefined;
}

export interface StoreAddress {
  readonly data: Location;
  readonly logs?: Location;
  readonly passphrase: string;
}

/** A store takes a passphrase only if some part of it leaves the machine. */
export function ifRemote(
  passphrase: string,
  ...locations: (Location | undefined)[]
): { passphrase?: string } {
  return locations.some((each) => each && each.kind !== "disk") ? { passphrase } : {};
}

export function inside(location: Location, name: string): Location {
  const { kind, path } = location;
  return { ...location, path: kind === "disk" ? join(path, name) : `${path}/${name}` };
}

/** The cloud SDKs are slow to load, so each is loaded only when named. */
export async function driverOf({ kind, path, azurite }: Location): Promise<Driver> {
  if (kind === "disk") return local(path);
  if (kind === "s3") return (await import("@stillopen/driver-s3")).s3(path);
  const { azure } = await import("@stillopen/driver-azure");
  if (!azurite) return azure(path);
  const { BlobServiceClient } = await import("@azure/storage-blob");
  const options = { retryOptions: { maxTries: 1 } };
  return azure(path, { client: BlobServiceClient.fromConnectionString(azurite, options) });
}

export async function openStoreAt(
  { data, logs, passphrase }: StoreAddress,
  options: StoreOptions = {},
): Promise<Store> {
  const logsDriver = logs && (await driverOf(logs));
  return openStore(await driverOf(data), {
    logs: logsDriver,
    ...ifRemote(passphrase, data, logs),
    ...options,
  });
}

export async function erase(location: Location): Promise<void> {
  if (location.kind === "disk") return rm(location.path, { recursive: true, force: true });
  const objects = new Objects(await driverOf(location));
  // A killed process's last write can land after a listing.
  for (let found = await objects.list(""); found.length > 0; found = await objects.list("")) {
    await objects.delete(found.map(({ name }) => name));
  }
}
