import type { BlobServiceClient, ContainerClient } from "@azure/storage-blob";
import { type Driver, havingMethods, StillOpenError } from "@stillopen/core/internal";
import {
  locationOf,
  objectDriver,
  readSettings,
  refuseBesideClient,
} from "@stillopen/objects/internal";
import * as v from "valibot";
import { BlobObjects } from "./blob-objects.js";
import { Connection } from "./connection.js";
import { parseLocation } from "./location.js";
import { type AzureSettings, azureEntries } from "./settings.js";

/** All but `client` can also stand in the URL, as in `?storage-class=Cool`. */
export interface AzureOptions extends AzureSettings {
  /** Your own client. The default follows the AZURE_STORAGE_ variables. */
  readonly client?: BlobServiceClient | ContainerClient | undefined;
}

// By shape, because the user's copy of the SDK may not be ours.
const clientSchema = v.custom(
  (input) =>
    ["getContainerClient", "listBlobsFlat"].some((method) =>
      v.is(havingMethods("", method), input),
    ),
  "expected a BlobServiceClient or a ContainerClient",
);

/** A location such as `az://container/prefix`. The container must exist. */
export function azure(url: string, options: AzureOptions = {}): Driver {
  const { path, settings } = readSettings("azure()", url, options, azureEntries, {
    client: v.optional(clientSchema),
  });
  refuseBesideClient(settings, ["account", "endpoint", "envPrefix", "caFile"]);
  const location = parseLocation(path);
  const connection = settings.client
    ? Connection.of(containerOf(settings.client, location.container))
    : Connection.fromEnvironment(location.container, settings);
  return objectDriver(new BlobObjects(location, connection, settings), {
    location: locationOf(location.url, settings),
  });
}

function containerOf(client: BlobServiceClient | ContainerClient, name: string): ContainerClient {
  if ("getContainerClient" in client) return client.getContainerClient(name);
  if (client.containerName === name) return client;
  throw new StillOpenError("INVALID_ARGUMENT", `The client is not for the container "${name}".`, {
    hint: "Name the client's container in the location, or pass a BlobServiceClient.",
  });
}

export default { schemes: { az: azure } };
