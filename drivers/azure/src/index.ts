import type { BlobServiceClient, ContainerClient } from "@azure/storage-blob";
import { checkOptions, type Driver, havingMethods, StillOpenError } from "@stillopen/core/internal";
import { objectDriver } from "@stillopen/objects";
import * as v from "valibot";
import { BlobObjects } from "./blob-objects.js";
import { Connection } from "./connection.js";
import { parseLocation } from "./location.js";

export interface AzureOptions {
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
  checkOptions("azure()", { client: v.optional(clientSchema) }, options);
  const location = parseLocation(url);
  const connection = options.client
    ? Connection.of(containerOf(options.client, location.container))
    : Connection.fromEnvironment(location.container);
  return objectDriver(new BlobObjects(location, connection), { location: location.url });
}

function containerOf(client: BlobServiceClient | ContainerClient, name: string): ContainerClient {
  if ("getContainerClient" in client) return client.getContainerClient(name);
  if (client.containerName === name) return client;
  throw new StillOpenError("INVALID_ARGUMENT", `The client is not for the container "${name}".`, {
    hint: "Name the client's container in the location, or pass a BlobServiceClient.",
  });
}

export default { schemes: { az: azure } };
