import { type ErrorCode, StillOpenError } from "@stillopen/core";
import { BadReply } from "./wire.js";

export type Action = "write" | "read" | "list" | "delete";

/** All that is kept of an SDK error. The rest can quote signed headers, tokens and keys. */
export interface Failure {
  /** S3's error code, or Node's for a failure on the way there. */
  readonly code: string;
  readonly status?: number | undefined;
  readonly requestId?: string | undefined;
  readonly bucketRegion?: string | undefined;
  readonly deniedPermission?: string | undefined;
  readonly badReply?: string | undefined;
  /** One key's failure inside a 200, which has no status of its own. */
  readonly inBatch?: boolean;
}

interface SdkError extends Partial<Record<"name" | "code" | "message" | "Region", string>> {
  $metadata?: { httpStatusCode?: number; requestId?: string };
  $response?: { headers?: Record<string, string> };
}

type Diagnosis = [code: ErrorCode, reason: string, hint?: string];

const PERMISSIONS: Record<Action, string> = {
  write: "s3:PutObject",
  read: "s3:GetObject",
  list: "s3:ListBucket",
  delete: "s3:DeleteObject",
};
const REFUSED_CREDENTIALS =
  /^(InvalidAccessKeyId|SignatureDoesNotMatch|ExpiredToken|InvalidToken(Id)?|TokenRefreshRequired|InvalidSecurity|ERR_INVALID_CHAR)$/;
const OTHER_REGION = /^(PermanentRedirect|IllegalLocationConstraintException|InvalidRegion)$/;
const PASSING =
  /^(ConditionalRequestConflict|OperationAborted|SlowDown|InternalError|ServiceUnavailable|RequestTimeout|IncompleteBody|BadDigest|XAmzContentSHA256Mismatch|Throttling.*)$/;

export const CREDENTIALS_HINT =
  "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE and whether its login has expired.";

/** A server's words reach a terminal, so only a plain token is let through. */
function token(text: unknown): string | undefined {
  return typeof text === "string" && /^[\w.:-]{1,64}$/.test(text) ? text : undefined;
}

export function failureOf(error: unknown): Failure {
  const { name, code, message, Region, $metadata, $response }: SdkError = Object(error);
  // Inside a delete's 200, only the message has the region.
  const expectedRegion = /region.* is wrong; expecting '(.*)'/.exec(message ?? "")?.[1];
  return {
    code: token(code) ?? token(name) ?? "Unknown",
    status: $metadata?.httpStatusCode,
    requestId: token($metadata?.requestId),
    bucketRegion: token(Region ?? $response?.headers?.["x-amz-bucket-region"] ?? expectedRegion),
    deniedPermission: token(/not authorized to perform: (\S+)/.exec(message ?? "")?.[1]),
    badReply: error instanceof BadReply ? error.message : undefined,
  };
}

export function explain(failure: Failure, action: Action, url: string): StillOpenError {
  const [code, reason, hint] = diagnose(failure, action);
  const { status, requestId } = failure;
  const answer = [status, failure.code].filter(Boolean).join(" ");
  const evidence = failure.badReply ? "" : ` (${answer})`;
  return new StillOpenError(code, `Cannot ${action} ${url}: ${reason}${evidence}.`, {
    hint,
    cause: new Error(failure.badReply ?? answer),
    details: { url, status, serviceCode: failure.code, requestId },
  });
}

function diagnose(failure: Failure, action: Action): Diagnosis {
  const { code, bucketRegion } = failure;
  const status = failure.inBatch ? 400 : failure.status;
  if (failure.badReply) return ["UNAVAILABLE", failure.badReply];
  if (code === "NoSuchBucket" || code === "InvalidBucketName") {
    const hint = "Check its name and AWS_ENDPOINT_URL, or create it: StillOpen creates no bucket.";
    return ["BUCKET_NOT_FOUND", "the bucket does not exist", hint];
  }
  const signedWrongly = code === "AuthorizationHeaderMalformed";
  if (OTHER_REGION.test(code) || status === 301 || (signedWrongly && bucketRegion)) {
    const hint = `Set AWS_REGION, or the client's region, to ${bucketRegion ?? "the bucket's region"}.`;
    return ["WRONG_REGION", `the bucket is in ${bucketRegion ?? "another region"}`, hint];
  }
  if (REFUSED_CREDENTIALS.test(code) || signedWrongly || status === 401) {
    return ["BAD_CREDENTIALS", "the credentials were refused", CREDENTIALS_HINT];
  }
  if (code === "InvalidObjectState") {
    const hint = "Thaw it with `aws s3api restore-object`, and keep archive rules off this prefix.";
    return ["ARCHIVED", "it is in an archive storage class", hint];
  }
  if (code === "RequestTimeTooSkewed") {
    // The SDK has learnt the offset from this reply, so the next try is signed rightly.
    return ["UNAVAILABLE", "this machine's clock is far from the server's", "Set the clock."];
  }
  if (code === "AccessDenied" || status === 403) return denied(failure, action);
  if (status === undefined && /CERT|UNABLE_TO_VERIFY|EPROTO/.test(code)) {
    const hint = "Check the endpoint's scheme. Name a private authority in NODE_EXTRA_CA_CERTS.";
    return ["STORAGE_FAILED", "no trusted TLS connection could be made", hint];
  }
  if (status === undefined) return ["UNAVAILABLE", "the connection failed"];
  if (status < 300) return ["UNAVAILABLE", "the reply reports an error or cannot be parsed"];
  if (status === 501) {
    const hint = "The server must accept If-None-Match on writes. Upgrade it, or use another.";
    return ["STORAGE_FAILED", "the server does not implement this request", hint];
  }
  if (PASSING.test(code) || [307, 408, 429].includes(status) || (status >= 500 && status !== 507)) {
    return ["UNAVAILABLE", "the server is busy or failing"];
  }
  return ["STORAGE_FAILED", "the server refused the request"];
}

function denied(failure: Failure, action: Action): Diagnosis {
  const permission = failure.deniedPermission ?? PERMISSIONS[action];
  const listToo = " Without s3:ListBucket, S3 also answers this way for an object that is absent.";
  const hint = `Allow ${permission} for these credentials.${action === "read" ? listToo : ""}`;
  return ["ACCESS_DENIED", `access was denied, and it needs ${permission}`, hint];
}
