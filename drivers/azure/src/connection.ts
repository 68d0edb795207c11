import type { ContainerClient, Pipeline } from "@azure/storage-blob";
import { isStillOpenError } from "@stillopen/core";
import { containerFromEnvironment, variablesOf } from "./default-client.js";
import type { AzureSettings } from "./settings.js";

/** Gives the client for each request, and a new one once the service has refused its credentials. */
export class Connection {
  readonly #open: () => Promise<ContainerClient>;
  readonly #renew: (refused: ContainerClient) => Promise<ContainerClient>;
  #current: Promise<ContainerClient> | undefined;

  private constructor(
    open: () => Promise<ContainerClient>,
    renew: (refused: ContainerClient) => Promise<ContainerClient>,
  ) {
    this.#open = open;
    this.#renew = renew;
  }

  static fromEnvironment(container: string, settings: AzureSettings): Connection {
    let env = variablesOf(settings);
    return new Connection(
      () => containerFromEnvironment(env, container, settings),
      async (refused) => {
        const latest = variablesOf(settings);
        const offered = await containerFromEnvironment(latest, container, settings).catch(() => {});
        // A program may have set the variables anew for a second account, which is another place.
        if (offered && addressOf(offered) === addressOf(refused)) env = latest;
        return containerFromEnvironment(env, container, settings);
      },
    );
  }

  static of(client: ContainerClient): Connection {
    return new Connection(
      async () => client,
      async () => withoutCachedToken(client),
    );
  }

  client(): Promise<ContainerClient> {
    this.#current ??= this.#open().catch((error) => {
      // A file of authorities, for one, can be put right while `protect` runs.
      if (!isStillOpenError(error, "BAD_CREDENTIALS")) this.#current = undefined;
      throw error;
    });
    return this.#current;
  }

  /** Takes what `client` gave for the request, so that requests which fail together renew once. */
  refused(used: Promise<ContainerClient>): void {
    if (used !== this.#current) return;
    this.#current = used.then(this.#renew);
    // The next request reports it.
    this.#current.catch(() => {});
  }
}

/** Without any SAS. */
function addressOf({ url }: ContainerClient): string {
  return url.replace(/\?.*/s, "");
}

/** A client keeps a token until it expires. A twin with the same settings has to ask for one. */
function withoutCachedToken(client: ContainerClient): ContainerClient {
  const pipeline: Pipeline | undefined = Reflect.get(client, "pipeline");
  if (!("getToken" in client.credential) || pipeline?.factories.length !== 0) return client;
  // By its own class, because the user's copy of the SDK may not be ours.
  const Client = client.constructor as typeof ContainerClient;
  return new Client(client.url, client.credential, pipeline.options);
}
