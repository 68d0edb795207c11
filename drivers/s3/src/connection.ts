import type { S3Client } from "@aws-sdk/client-s3";
import { loadSharedConfigFiles } from "@smithy/core/config";
import type { ErrorCode } from "@stillopen/core";

/** What one request is made with. */
export interface Connection {
  readonly client: S3Client;
  /** Whether it speaks Google's dialect. */
  readonly isGoogle?: boolean;
  /** Whether the environment names a proxy, which may then be what answers or fails. */
  readonly hasProxy?: boolean;
  /** Moves the bucket's name from the path to the host. It is absent where the style is settled. */
  readonly useVirtualHosts?: (() => void) | undefined;
  /** Resolves once the client has credentials to sign with. */
  credentials(): Promise<unknown>;
  /** Makes the next request read its credentials afresh. Requests that fail together renew once. */
  refused(code: ErrorCode): void;
}

export type Connect = () => Promise<Connection>;

/** The user's own client. After a refusal its provider is asked again, whatever it has cached. */
export function connectionOf(client: S3Client): Connect {
  let refusals = 0;
  let renew = false;
  let renewing: Promise<unknown> | undefined;
  return async () => {
    const refusalsBefore = refusals;
    return {
      client,
      async credentials() {
        if (renew) renewing = askAgain(client);
        renew = false;
        await renewing?.finally(() => {
          renewing = undefined;
        });
        return client.config.credentials();
      },
      refused() {
        if (refusals !== refusalsBefore) return;
        refusals++;
        renew = true;
      },
    };
  };
}

async function askAgain(client: S3Client): Promise<unknown> {
  // The SDK keeps the text of the profile files for the life of the process, until this replaces it.
  await loadSharedConfigFiles({ ignoreCache: true });
  return client.config.credentials({ forceRefresh: true });
}
