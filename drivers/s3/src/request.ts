import { addAbortListener } from "node:events";
import type { S3Client } from "@aws-sdk/client-s3";
import { isStillOpenError, StillOpenError, throwIfAborted } from "@stillopen/core";
import type { Connect, Connection } from "./connection.js";
import { type Action, CREDENTIALS_HINT, explain, failureOf } from "./explain.js";

export interface Request {
  readonly action: Action;
  readonly url: string;
  readonly signal: AbortSignal | undefined;
  readonly connect: Connect;
}

/** Runs one exchange with the server. Whatever goes wrong comes out as a StillOpenError. */
export async function request<T>(
  { action, url, signal, connect }: Request,
  exchange: (client: S3Client) => Promise<T>,
): Promise<T> {
  throwIfAborted(signal);
  let listener: Disposable | undefined;
  let connection: Connection | undefined;
  try {
    // The SDK ignores the signal while it fetches credentials, or waits between a client's retries.
    return await new Promise<T>((resolve, reject) => {
      listener = signal && addAbortListener(signal, reject);
      connect()
        .then((opened) => {
          connection = opened;
          return checkSettings(opened, url);
        })
        .then(exchange)
        .then(resolve, reject);
    });
  } catch (error) {
    throwIfAborted(signal);
    const told = isStillOpenError(error) ? error : explain(failureOf(error), action, url);
    // Some servers answer a key that was withdrawn with a plain AccessDenied.
    if (isStillOpenError(told, "BAD_CREDENTIALS", "ACCESS_DENIED")) connection?.refused(told.code);
    throw told;
  } finally {
    listener?.[Symbol.dispose]();
  }
}

/** Apart from the request, so that a refusal by STS or SSO is not taken for one by S3. */
async function checkSettings({ client, credentials }: Connection, url: string): Promise<S3Client> {
  await client.config.region().catch(() => {
    throw new StillOpenError("WRONG_REGION", `No valid AWS region is set for ${url}.`, {
      hint: "Set AWS_REGION, or the client's region, to a name such as eu-west-1.",
    });
  });
  try {
    await credentials();
  } catch (error) {
    const { code, status = 0 } = failureOf(error);
    if (status >= 500 || /^(E[A-Z_]+|Throttling.*|TimeoutError)$/.test(code)) {
      throw new StillOpenError("UNAVAILABLE", `Cannot fetch AWS credentials for ${url} (${code}).`);
    }
    const message = `No usable AWS credentials were found for ${url} (${code}).`;
    throw new StillOpenError("BAD_CREDENTIALS", message, { hint: CREDENTIALS_HINT });
  }
  return client;
}
