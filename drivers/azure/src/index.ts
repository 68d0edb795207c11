import type { BlobServiceClient, ContainerClient } from "@azure/storage-blob";
import { checkOptions, type Driver, havingMethods, StillOpenError } from "@stillopen/core";
import { objectDriver } from "@stillopen/objects";
import * as v from "valibot";
import { BlobObjects } from "./blob-objects.js";
import { containerFromEnvironment } from "./default-client.js";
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
  const given = options.client && containerOf(options.client, location.container);
  const env = { ...process.env };
  let container = given && Promise.resolve(given);
  const connect = (): Promise<ContainerClient> => {
    container ??= containerFromEnvironment(env, location.container);
    return container;
  };
  return objectDriver(new BlobObjects(location, connect), { location: location.url });
}

function containerOf(client: BlobServiceClient | ContainerClient, name: string): ContainerClient {
  if ("getContainerClient" in client) return client.getContainerClient(name);
  if (client.containerName === name) return client;
  throw new StillOpenError("INVALID_ARGUMENT", `The client is not for the container "${name}".`, {
    hint: "Name the client's container in the location, or pass a BlobServiceClient.",
  });
}

export default { schemes: { az: azure } };
