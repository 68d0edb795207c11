import { createHash, createHmac } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { AZURITE_ACCOUNT, MINIO_ACCOUNT } from "./accounts.js";
import type { ProxiedRequest } from "./fault.js";

/** Both clouds sign the condition headers, so the request is signed again without them. */
export function stripConditions(request: ProxiedRequest): IncomingHttpHeaders {
  const { "if-match": _match, "if-none-match": _noneMatch, ...headers } = request.headers;
  const stripped = { ...request, headers };
  if (headers.authorization?.startsWith("AWS4")) headers.authorization = signForS3(stripped);
  if (headers.authorization?.startsWith("SharedKey"))
    headers.authorization = signForAzure(stripped);
  return headers;
}

function hmac(key: Buffer, text: string): Buffer {
  return createHmac("sha256", key).update(text).digest();
}

function signForS3({ method, path, headers }: ProxiedRequest): string {
  const [, scope = "", signed = ""] =
    /Credential=[^/]+\/([^,]+), SignedHeaders=([^,]+)/.exec(headers.authorization ?? "") ?? [];
  const names = signed.split(";").filter((name) => name in headers);
  const [pathname, query = ""] = path.split("?");
  const canonical = [
    method,
    pathname,
    query.split("&").sort().join("&"),
    ...names.map((name) => `${name}:${headers[name]}`),
    "",
    names.join(";"),
    headers["x-amz-content-sha256"],
  ].join("\n");
  const digest = createHash("sha256").update(canonical).digest("hex");
  const text = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, digest].join("\n");
  const secret: Buffer = Buffer.from(`AWS4${MINIO_ACCOUNT.secretAccessKey}`);
  const signature = [...scope.split("/"), text].reduce(hmac, secret).toString("hex");
  return [
    `AWS4-HMAC-SHA256 Credential=${MINIO_ACCOUNT.accessKeyId}/${scope}`,
    `SignedHeaders=${names.join(";")}`,
    `Signature=${signature}`,
  ].join(", ");
}

const AZURE_SIGNED_HEADERS = [
  ...["content-encoding", "content-language", "content-length", "content-md5", "content-type"],
  ...["date", "if-modified-since", "if-match", "if-none-match", "if-unmodified-since", "range"],
];

function signForAzure({ method, path, headers }: ProxiedRequest): string {
  const [pathname, query] = path.split("?");
  const ownHeaders = Object.keys(headers).filter((name) => name.startsWith("x-ms-"));
  const text = [
    method,
    // A length of zero is signed as no length.
    ...AZURE_SIGNED_HEADERS.map((name) => (headers[name] === "0" ? "" : (headers[name] ?? ""))),
    ...ownHeaders.sort().map((name) => `${name}:${headers[name]}`),
    `/${AZURITE_ACCOUNT.name}${pathname}`,
    ...[...new URLSearchParams(query)].map(([name, value]) => `${name}:${value}`).sort(),
  ].join("\n");
  const signature = hmac(Buffer.from(AZURITE_ACCOUNT.key, "base64"), text).toString("base64");
  return `SharedKey ${AZURITE_ACCOUNT.name}:${signature}`;
}
