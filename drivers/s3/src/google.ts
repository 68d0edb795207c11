// Google's XML API is S3's, but its create-only condition is a header of its own, and it refuses a request
// that has both x-amz and x-goog headers. So each request is translated whole, and signed in Google's way.
import { createHash, createHmac } from "node:crypto";
import { Readable } from "node:stream";
import type { S3ClientConfig } from "@aws-sdk/client-s3";
import type { Credentials } from "./settings.js";
import { receive, type WireMessage } from "./wire.js";

interface Request extends WireMessage {
  method: string;
  path: string;
  query?: Record<string, unknown>;
}

const ALGORITHM = "GOOG4-HMAC-SHA256";
/** A write's Content-MD5 is signed, and covers the body. */
const PAYLOAD = "UNSIGNED-PAYLOAD";
const RENAMED_HEADERS: Readonly<Record<string, string>> = {
  "x-amz-storage-class": "x-goog-storage-class",
  "x-amz-server-side-encryption-aws-kms-key-id": "x-goog-encryption-kms-key-name",
};

export function googleSigner(credentials: () => Promise<Credentials>): S3ClientConfig["signer"] {
  const sign = async <R extends Request>(request: R): Promise<R> =>
    signed(translated(request), await credentials());
  return { sign };
}

function translated<R extends Request>(request: R): R {
  const headers: Record<string, string> = {};
  for (const [given, value] of Object.entries(request.headers)) {
    const name = RENAMED_HEADERS[given] ?? given.toLowerCase();
    if (name === "if-none-match") headers["x-goog-if-generation-match"] = "0";
    else if (!/^(x-)?amz-/.test(name)) headers[name] = value;
  }
  const { versionId, "x-id": _, ...query } = request.query ?? {};
  if (versionId !== undefined) query.generation = versionId;
  if ("versions" in query) headers["x-goog-interop-list-objects-format"] = "enabled";
  return Object.assign(Object.create(Object.getPrototypeOf(request)), request, { headers, query });
}

function signed<R extends Request>(request: R, { accessKeyId, secretAccessKey }: Credentials): R {
  const { method, path, query = {}, headers } = request;
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  headers["x-goog-date"] = time;
  headers["x-goog-content-sha256"] = PAYLOAD;
  const names = Object.keys(headers)
    .filter((name) => /^(host|content-md5|x-goog-.*)$/.test(name))
    .sort();
  const canonical = [
    method,
    path,
    Object.keys(query)
      .sort()
      .map((name) => `${escaped(name)}=${escaped(String(query[name] ?? ""))}`)
      .join("&"),
    names.map((name) => `${name}:${headers[name]}\n`).join(""),
    names.join(";"),
    PAYLOAD,
  ].join("\n");
  const scope = [time.slice(0, 8), "auto", "storage", "goog4_request"];
  const text = [
    ALGORITHM,
    time,
    scope.join("/"),
    createHash("sha256").update(canonical).digest("hex"),
  ];
  const signature = [...scope, text.join("\n")].reduce<Buffer>(
    (key, part) => createHmac("sha256", key).update(part).digest(),
    Buffer.from(`GOOG4${secretAccessKey}`),
  );
  headers.authorization = `${ALGORITHM} Credential=${accessKeyId}/${scope.join("/")}, SignedHeaders=${names.join(";")}, Signature=${signature.toString("hex")}`;
  return request;
}

function escaped(text: string): string {
  return encodeURIComponent(text).replace(
    /[!'()*]/g,
    (each) => `%${each.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** Google has no delete markers. It notes on a version when that was deleted, which the SDK would drop. */
export async function addDeleteMarkers(reply: WireMessage): Promise<void> {
  const listing = (await receive(reply.body)).toString();
  const withMarkers = listing.replace(/<Version>.*?<\/Version>/gs, (version) => {
    const deletedAt = Date.parse(/<DeletedTime>(.+?)</.exec(version)?.[1] ?? "");
    if (Number.isNaN(deletedAt)) return version;
    const identity = version.match(/<(Key|VersionId)>.*?<\/\1>/gs)?.join("");
    // An overwrite deletes one version at the very time of the next, which is the later of the two.
    const time = new Date(deletedAt - 1).toISOString();
    return `${version}<DeleteMarker>${identity}<LastModified>${time}</LastModified></DeleteMarker>`;
  });
  reply.body = Readable.from([Buffer.from(withMarkers)]);
  delete reply.headers["content-length"];
}
