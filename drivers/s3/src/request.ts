import { addAbortListener } from "node:events";
import { isStillOpenError, StillOpenError, throwIfAborted } from "@stillopen/core";
import type { Connect, Connection } from "./connection.js";
import { type Action, credentialsHint, explain, failureOf, wantsVirtualHosts } from "./explain.js";

export interface Request {
  readonly action: Action;
  readonly url: string;
  readonly signal: AbortSignal | undefined;
  readonly connect: Connect;
}

/** Runs one exchange with the server. Whatever goes wrong comes out as a StillOpenError. */
export async function request<T>(
  { action, url, signal, connect }: Request,
  exchange: (connection: Connection) => Promise<T>,
): Promise<T> {
  throwIfAborted(signal);
  let listener: Disposable | undefined;
  let connection: Connection | undefined;
  try {
    // The SDK ignores the signal while it fetches credentials, or waits between a client's retries.
    return await new Promise<T>((resolve, reject) => {
      listener = signal && addAbortListener(signal, reject);
      connect()
        .then(async (opened) => {
          connection = opened;
          await checkSettings(opened, url);
          return exchange(opened).catch((error) => {
            if (!opened.useVirtualHosts || !wantsVirtualHosts(failureOf(error))) throw error;
            opened.useVirtualHosts();
            return exchange(opened);
          });
        })
        .then(resolve, reject);
    });
  } catch (error) {
    throwIfAborted(signal);
    const told = isStillOpenError(error)
      ? error
      : explain(failureOf(error), action, url, connection);
    // Some servers answer a key that was withdrawn with a plain AccessDenied.
    if (isStillOpenError(told, "BAD_CREDENTIALS", "ACCESS_DENIED")) connection?.refused(told.code);
    throw told;
  } finally {
    listener?.[Symbol.dispose]();
  }
}

/** Apart from the request, so that a refusal by STS or SSO is not taken for one by S3. */
async function checkSettings(
  { client, credentials, isGoogle }: Connection,
  url: string,
): Promise<void> {
  await client.config.region().catch(() => {
    throw new StillOpenError("WRONG_REGION", `No valid AWS region is set for ${url}.`, {
      hint: "Set AWS_REGION, or the location's region, to a name such as eu-west-1.",
    });
  });
  try {
    await credentials();
  } catch (error) {
    if (isStillOpenError(error)) throw error;
    const { code, status = 0 } = failureOf(error);
    if (status >= 500 || /^(E[A-Z_]+|Throttling.*|TimeoutError)$/.test(code)) {
      throw new StillOpenError("UNAVAILABLE", `Cannot fetch AWS credentials for ${url} (${code}).`);
    }
    const message = `No usable AWS credentials were found for ${url} (${code}).`;
    throw new StillOpenError("BAD_CREDENTIALS", message, { hint: credentialsHint(isGoogle) });
  }
}
