import type { RestError } from "@azure/storage-blob";
import { type ErrorCode, StillOpenError } from "@stillopen/core";
import { namesProxy, proxyDiagnosis } from "@stillopen/objects/internal";

export type Action = keyof typeof PERMISSIONS;

/** What is safe to keep of an SDK error, which holds the whole request and so any SAS. */
export interface Answer {
  readonly status: number | undefined;
  /** Azure's error code, or Node's for a failure on the way there. */
  readonly serviceCode: string;
  readonly requestId: string | undefined;
  /** By the server's clock. */
  readonly date: number | undefined;
}

interface Cause {
  /** Tried on the status and the code, as in "404 ContainerNotFound", or on the code alone. */
  readonly pattern: RegExp;
  readonly code: ErrorCode;
  readonly reason: string;
  readonly hint?: string;
}

/** A reply that does not hold what it should. Another try may get a whole one. */
export class UnsoundReply extends Error {}

export const CREDENTIALS_HINT =
  "Check AZURE_STORAGE_CONNECTION_STRING, or AZURE_STORAGE_ACCOUNT with AZURE_STORAGE_KEY, " +
  "an unexpired AZURE_STORAGE_SAS_TOKEN or a signed-in Azure identity.";

export const LOCKS_HINT =
  "Use a container with version-level immutability support. Nothing is locked without it.";

const PERMISSIONS = {
  write: 'the data action blobs/write, or the SAS permission "c"',
  read: 'the data action blobs/read, or the SAS permission "r"',
  list: 'the data action blobs/read, or the SAS permission "l"',
  delete: 'the data action blobs/delete, or the SAS permission "d"',
  "write and lock":
    'the data actions blobs/write and blobs/immutableStorage/runAsSuperUser/action, or the SAS permissions "ci"',
  lock: 'the data action blobs/immutableStorage/runAsSuperUser/action, or the SAS permission "i"',
};

/** The first match decides. */
const CAUSES: Cause[] = [
  {
    // The SDK parses the proxy variables, even though it is given an agent.
    pattern: /ERR_INVALID_URL/,
    code: "INVALID_ARGUMENT",
    reason: "a proxy variable is not a whole URL",
    hint: "Write HTTPS_PROXY and HTTP_PROXY as http://host:port.",
  },
  {
    pattern: /ContainerNotFound|ContainerBeingDeleted/,
    code: "BUCKET_NOT_FOUND",
    reason: "the container does not exist",
    hint: "Check its name and the account, or create it: StillOpen creates no container.",
  },
  {
    pattern: /^(CredentialUnavailable|(Aggregate)?Authentication(Required)?)Error$/,
    code: "BAD_CREDENTIALS",
    reason: "no Azure identity gave a token",
    hint: CREDENTIALS_HINT,
  },
  {
    pattern: /^401|AuthenticationFailed|AuthenticationInfo/,
    code: "BAD_CREDENTIALS",
    reason: "the credentials were refused",
    hint: CREDENTIALS_HINT,
  },
  {
    pattern: /BlobArchived|BlobBeingRehydrated/,
    code: "ARCHIVED",
    reason: "it is in the archive tier",
    hint: "Rehydrate it with `az storage blob set-tier`, and keep archive rules off this prefix.",
  },
  {
    pattern: /ImmutableStorageWithVersioning|VersionLevelWorm/i,
    code: "UNSUPPORTED",
    reason: "the container has no version-level immutability",
    hint: LOCKS_HINT,
  },
  {
    pattern: /EncryptionScope/,
    code: "ACCESS_DENIED",
    reason: "its encryption scope is disabled, missing or not allowed",
    hint: "Check the container's default scope, and the location's encryption-scope.",
  },
  {
    pattern: /AccountIsDisabled/,
    code: "ACCESS_DENIED",
    reason: "the account is disabled",
    hint: "Check its subscription.",
  },
  {
    pattern: /KeyBasedAuthenticationNotPermitted/,
    code: "ACCESS_DENIED",
    reason: "the account takes no key or SAS made from one",
    hint: "Sign in with an Azure identity.",
  },
  {
    pattern: /BlobImmutable/,
    code: "ACCESS_DENIED",
    reason: "an immutability policy or a legal hold protects it",
    hint: "Try again once the policy or the hold has ended.",
  },
  {
    pattern: /AuthorizationFailure|AuthorizationSourceIPMismatch/,
    code: "ACCESS_DENIED",
    reason: "the account does not admit this caller",
    hint: "Check the account's network rules, and the addresses that the SAS allows.",
  },
  {
    pattern: /^(\w*(CERT|UNABLE_TO_VERIFY)\w*|EPROTO)$/,
    code: "STORAGE_FAILED",
    reason: "the TLS handshake failed",
    hint: "Check that the endpoint speaks https, and that REQUESTS_CA_BUNDLE, NODE_EXTRA_CA_CERTS or the location's ca-file has its authority.",
  },
  {
    pattern: /^ENOTFOUND$/,
    code: "UNAVAILABLE",
    reason: "the account's host name was not found",
    hint: "Check the account's name and the network.",
  },
  { pattern: /^\D/, code: "UNAVAILABLE", reason: "no complete reply arrived" },
  { pattern: /^2/, code: "UNAVAILABLE", reason: "the reply reports an error or is malformed" },
  {
    pattern: /^(408|429|50[0234])|Md5Mismatch/,
    code: "UNAVAILABLE",
    reason: "the service is busy or failing",
  },
];

export function answerOf(error: unknown): Answer {
  const { statusCode, code, name, response }: Partial<RestError> = Object(error);
  // Only plain words are kept, since a server's text ends up on a terminal.
  const firstWord = (...texts: unknown[]): string | undefined =>
    texts.filter((text) => typeof text === "string").find((text) => /^[\w-]{1,64}$/.test(text));
  // A HEAD has no body, so the header is where its code is.
  const found = firstWord(response?.headers.get("x-ms-error-code"), code, name) ?? "Unknown";
  // Azurite gives a wrong key the code that Azure gives a caller whom its firewall stops.
  const wrongKey =
    found === "AuthorizationFailure" && response?.headers.get("server")?.startsWith("Azurite");
  return {
    status: statusCode,
    serviceCode: wrongKey ? "AuthenticationFailed" : found,
    requestId: firstWord(response?.headers.get("x-ms-request-id")),
    date: Date.parse(response?.headers.get("date") ?? "") || undefined,
  };
}

export function explain(error: unknown, action: Action, url: string): StillOpenError {
  const subject = `Cannot ${action} ${url}`;
  if (error instanceof UnsoundReply) {
    return new StillOpenError("UNAVAILABLE", `${subject}: ${error.message}.`, { details: { url } });
  }
  const { date: _, ...answer } = answerOf(error);
  const summary = `${answer.status ?? ""} ${answer.serviceCode}`.trim();
  // Every reply of Azure's own has a request id.
  const ofProxy =
    namesProxy() && !answer.requestId
      ? proxyDiagnosis(answer.status, answer.serviceCode)
      : undefined;
  const cause =
    ofProxy ?? CAUSES.find(({ pattern }) => pattern.test(summary)) ?? refusal(answer, action);
  return new StillOpenError(cause.code, `${subject}: ${cause.reason} (${summary}).`, {
    hint: cause.hint,
    cause: new Error(summary),
    details: { url, ...answer },
  });
}

function refusal({ status }: Pick<Answer, "status">, action: Action): Omit<Cause, "pattern"> {
  if (status !== 403) return { code: "STORAGE_FAILED", reason: "the service refused the request" };
  return {
    code: "ACCESS_DENIED",
    reason: `access was denied, and it needs ${PERMISSIONS[action]}`,
    hint: `Grant it on the container; the role Storage Blob Data ${action.endsWith("lock") ? "Owner" : "Contributor"} has all that is needed.`,
  };
}
