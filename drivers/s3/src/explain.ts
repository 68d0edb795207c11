import { type ErrorCode, StillOpenError } from "@stillopen/core";
import { proxyDiagnosis } from "@stillopen/objects/internal";
import type { Connection } from "./connection.js";
import { BadReply } from "./wire.js";

export type Action = keyof typeof PERMISSIONS;

/** What is known of the way to the server. */
type Route = Pick<Connection, "isGoogle" | "hasProxy">;

/** All that is kept of an SDK error. The rest can quote signed headers, tokens and keys. */
export interface Failure {
  /** S3's error code, or Node's for a failure on the way there. */
  readonly code: string;
  readonly status?: number | undefined;
  readonly requestId?: string | undefined;
  readonly bucketRegion?: string | undefined;
  readonly deniedPermission?: string | undefined;
  readonly badReply?: string | undefined;
  /** A cause that only the server's own text tells, in words of ours. */
  readonly told?: Diagnosis | undefined;
  /** One key's failure inside a 200, which has no status of its own. */
  readonly inBatch?: boolean;
}

interface SdkError extends Partial<Record<"name" | "code" | "message" | "Region", string>> {
  $metadata?: { httpStatusCode?: number; requestId?: string };
  $response?: { headers?: Record<string, string> };
}

type Diagnosis = [code: ErrorCode, reason: string, hint?: string];

/** By what follows "Cannot": the permission on S3, and that on Google Cloud Storage. */
const PERMISSIONS = {
  write: ["s3:PutObject", "storage.objects.create"],
  read: ["s3:GetObject", "storage.objects.get"],
  list: ["s3:ListBucket", "storage.objects.list"],
  delete: ["s3:DeleteObject", "storage.objects.delete"],
  "write and lock": ["s3:PutObject and s3:PutObjectRetention"],
  lock: ["s3:PutObjectRetention"],
  "change the governance lock of": ["s3:PutObjectRetention and s3:BypassGovernanceRetention"],
  "read the lock of": ["s3:GetObjectRetention"],
  "read the lock settings of": ["s3:GetBucketObjectLockConfiguration"],
  "list the versions of": ["s3:ListBucketVersions", "storage.objects.list"],
  "read a version of": ["s3:GetObjectVersion", "storage.objects.get"],
} satisfies Record<string, string[]>;
const REFUSED_CREDENTIALS =
  /^(InvalidAccessKeyId|SignatureDoesNotMatch|ExpiredToken|InvalidToken(Id)?|TokenRefreshRequired|InvalidSecurity|ERR_INVALID_CHAR)$/;
const OTHER_REGION =
  /^(PermanentRedirect|IllegalLocationConstraintException|InvalidRegion(Name)?)$/;
const PASSING =
  /^(ConditionalRequestConflict|OperationAborted|SlowDown|InternalError|ServiceUnavailable|RequestTimeout|IncompleteBody|BadDigest|XAmzContentSHA256Mismatch|(KMS\.)?Throttl.*|TooManyRequests.*|RequestThrottled|Request(Rate)?LimitExceeded)$/;

const ENCRYPTION_HINT =
  "If the policy demands an encryption header, add ?sse=AES256 or ?sse=aws:kms to the location.";

/** Refusals whose code, mostly AccessDenied, would blame a permission. Each is tried on the code and the text. */
const OTHER_REFUSALS: readonly [RegExp, Diagnosis][] = [
  [
    /cap.exceeded|QuotaExceeded|StorageQuota/i,
    ["STORAGE_FAILED", "the account has reached a cap or a quota", "Raise it at the provider."],
  ],
  [
    /^(\w*AccountProblem|AllAccessDisabled|UserSuspended|NotSignedUp|NotEntitled)\b/,
    [
      "ACCESS_DENIED",
      "the account is suspended or not set up",
      "Check its billing at the provider.",
    ],
  ],
  [
    /^KMS\.(Disabled|NotFound|KMSInvalidState|InvalidKeyUsage)/,
    ["ACCESS_DENIED", "its KMS key is disabled, missing or unfit", "Check that key, and ?kms-key."],
  ],
  [
    /protected by object lock|WORM protected|^(ObjectLocked|RetentionPolicyNotMet|ObjectUnderActiveHold)/i,
    ["ACCESS_DENIED", "a lock protects it", "Try again once the lock has ended."],
  ],
  [
    /explicit deny/,
    [
      "ACCESS_DENIED",
      "a policy denies this request outright, whatever the permissions",
      `Check the bucket policy's conditions. ${ENCRYPTION_HINT}`,
    ],
  ],
];

export function credentialsHint(isGoogle: boolean | undefined): string {
  return isGoogle
    ? "Check that GS_ACCESS_KEY_ID and GS_SECRET_ACCESS_KEY hold an active HMAC key."
    : "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE and whether its login has expired.";
}

export function wantsVirtualHosts({ code }: Failure): boolean {
  return /^(VirtualHostDomainRequired|PathStyleDomainForbidden|SecondLevelDomainForbidden)$/.test(
    code,
  );
}

export function isNotImplemented({ code, status }: Failure): boolean {
  return status === 501 || code === "NotImplemented";
}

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
    told: OTHER_REFUSALS.find(([pattern]) => pattern.test(`${code ?? name} ${message}`))?.[1],
  };
}

export function explain(
  failure: Failure,
  action: Action,
  url: string,
  route: Route = {},
): StillOpenError {
  const [code, reason, hint] = diagnose(failure, action, route);
  const { status, requestId } = failure;
  const answer = [status, failure.code].filter(Boolean).join(" ");
  const evidence = failure.badReply ? "" : ` (${answer})`;
  return new StillOpenError(code, `Cannot ${action} ${url}: ${reason}${evidence}.`, {
    hint,
    cause: new Error(failure.badReply ?? answer),
    details: { url, status, serviceCode: failure.code, requestId },
  });
}

function diagnose(failure: Failure, action: Action, route: Route): Diagnosis {
  const { code, bucketRegion } = failure;
  const status = failure.inBatch ? 400 : failure.status;
  if (failure.badReply) return ["UNAVAILABLE", failure.badReply];
  // A reply of the server's own has an error code, which the SDK otherwise fills in.
  const isOfServer = status !== undefined && !/^(Unknown|Error|UnknownError|\d+)$/.test(code);
  const ofProxy = route.hasProxy && !isOfServer && proxyDiagnosis(status, code);
  if (ofProxy) return [ofProxy.code, ofProxy.reason, ofProxy.hint];
  if (failure.told) return failure.told;
  if (wantsVirtualHosts(failure)) {
    const hint = "Add ?addressing=virtual to the location, and name the endpoint by its host name.";
    return ["STORAGE_FAILED", "the server wants the bucket's name in the host name", hint];
  }
  if (code === "NoSuchBucket" || code === "InvalidBucketName") {
    const hint = "Check its name and the endpoint, or create it: StillOpen creates no bucket.";
    return ["BUCKET_NOT_FOUND", "the bucket does not exist", hint];
  }
  const signedWrongly = code === "AuthorizationHeaderMalformed";
  if (OTHER_REGION.test(code) || status === 301 || (signedWrongly && bucketRegion)) {
    const hint = `Set AWS_REGION, or the location's region, to ${bucketRegion ?? "the bucket's region"}.`;
    return ["WRONG_REGION", `the bucket is in ${bucketRegion ?? "another region"}`, hint];
  }
  if (REFUSED_CREDENTIALS.test(code) || signedWrongly || status === 401) {
    return ["BAD_CREDENTIALS", "the credentials were refused", credentialsHint(route.isGoogle)];
  }
  if (code === "InvalidObjectState") {
    const hint = "Thaw it with `aws s3api restore-object`, and keep archive rules off this prefix.";
    return ["ARCHIVED", "it is in an archive storage class", hint];
  }
  if (code === "RequestTimeTooSkewed") {
    // The SDK has learnt the offset from this reply, so the next try is signed rightly.
    return ["UNAVAILABLE", "this machine's clock is far from the server's", "Set the clock."];
  }
  if (code === "AccessDenied" || status === 403) return denied(failure, action, route);
  if (status === undefined && /CERT|UNABLE_TO_VERIFY|EPROTO/.test(code)) {
    const hint =
      "Check the endpoint's scheme. Name a private authority in AWS_CA_BUNDLE, NODE_EXTRA_CA_CERTS or the location's ca-file.";
    return ["STORAGE_FAILED", "no trusted TLS connection could be made", hint];
  }
  if (code === "ENOTFOUND") {
    return [
      "UNAVAILABLE",
      "the host name was not found",
      "Check the endpoint, the region and the network.",
    ];
  }
  if (status === undefined) return ["UNAVAILABLE", "the connection failed"];
  if (status < 300) return ["UNAVAILABLE", "the reply reports an error or cannot be parsed"];
  if (isNotImplemented(failure) || /^Invalid(StorageClass|EncryptionAlgorithm)/.test(code)) {
    const hint =
      "Check that it has the storage class and the encryption that the location asks for.";
    return [
      "STORAGE_FAILED",
      "the server does not implement this request, or one of its headers",
      hint,
    ];
  }
  if (PASSING.test(code) || [307, 408, 429].includes(status) || (status >= 500 && status !== 507)) {
    return ["UNAVAILABLE", "the server is busy or failing"];
  }
  return ["STORAGE_FAILED", "the server refused the request"];
}

function denied(failure: Failure, action: Action, { isGoogle }: Route): Diagnosis {
  const permission = failure.deniedPermission ?? PERMISSIONS[action].at(isGoogle ? -1 : 0);
  const hint = [`Allow ${permission} for these credentials.`];
  if (action === "read" && !isGoogle)
    hint.push("Without s3:ListBucket, S3 also answers this way for an object that is absent.");
  if (action.startsWith("write") && !isGoogle)
    hint.push(`A bucket policy can refuse in the same words. ${ENCRYPTION_HINT}`);
  return ["ACCESS_DENIED", `access was denied, and it needs ${permission}`, hint.join(" ")];
}
