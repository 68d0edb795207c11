import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import {
  document,
  Refusal,
  type Reply,
  type Request,
  ranged,
  type StandIn,
  tags,
} from "./exchange.js";
import type { Rules } from "./providers.js";
import { listObjects, listVersions } from "./s3-listings.js";
import { Shelf } from "./shelf.js";
import { checkSignature } from "./signature.js";

const SESSION = { id: "SESSION", secret: "session-secret" };
const KNOWN_HEADERS =
  /^x-(amz|goog)-(date|content-sha256|user-agent|storage-class|server-side-encryption.*|encryption-kms-key-name|object-lock-.*|(sdk-)?checksum-.*|s3session-token|if-generation-match|interop-list-objects-format)$/;

const notImplemented = (): Refusal =>
  new Refusal(
    501,
    "NotImplemented",
    "A header or a query implies something that is not implemented",
  );

export function s3StandIn(rules: Rules, bucket = "bucket"): S3StandIn {
  return new S3StandIn(rules, bucket);
}

/** One bucket of a provider. It refuses whatever that provider is known to, and whatever it does not know. */
export class S3StandIn implements StandIn {
  readonly host: string;
  readonly shelf: Shelf = new Shelf();
  readonly requests: Request[] = [];
  /** Each stand-in has its own, so that keys which go to the wrong one are refused. */
  readonly keys: { accessKeyId: string; secretAccessKey: string };
  /** Sees each request first, and can throw a refusal, as a bucket policy would. */
  policy: ((request: Request) => void) | undefined;
  readonly #rules: Rules;
  readonly #bucket: string;

  constructor(rules: Rules, bucket: string) {
    this.host = rules.host;
    this.keys = {
      accessKeyId: rules.host.replace(/\W/g, ""),
      secretAccessKey: `secret of ${rules.host}`,
    };
    this.#rules = rules;
    this.#bucket = bucket;
  }

  answer(request: Request): Reply {
    this.requests.push(request);
    const key = this.#admit(request);
    this.policy?.(request);
    const { method, url } = request;
    const subject = [
      "versions",
      "versioning",
      "object-lock",
      "retention",
      "delete",
      "session",
    ].find((each) => url.searchParams.has(each));
    const { keeps, dialect } = this.#rules;
    switch ([method, key ? "object" : "bucket", subject].filter(Boolean).join(" ")) {
      case "PUT object":
        return this.#put(key, request);
      case "GET object":
      case "HEAD object":
        return this.#get(key, request);
      case "DELETE object":
        if (dialect === "google" && !this.shelf.current(key)) throw new Refusal(404, "NoSuchKey");
        this.shelf.delete(key);
        return { status: 204 };
      case "GET bucket":
        return listObjects(this.shelf, request, dialect);
      case "POST bucket delete":
        return this.#deleteMany(request);
      case "GET bucket versioning":
        if (keeps === "nothing") break;
        return {
          status: 200,
          body: document("VersioningConfiguration", tags({ Status: "Enabled" })),
        };
      case "GET bucket versions":
        if (keeps === "nothing") break;
        return listVersions(this.shelf, request, dialect);
      case "GET bucket object-lock":
        if (keeps !== "locks") throw new Refusal(404, "ObjectLockConfigurationNotFoundError");
        return {
          status: 200,
          body: document("ObjectLockConfiguration", tags({ ObjectLockEnabled: "Enabled" })),
        };
      case "GET object retention":
      case "PUT object retention":
        if (keeps !== "locks") break;
        return this.#retention(key, request);
      case "GET bucket session": {
        if (dialect !== "directory") break;
        const session = {
          SessionToken: "token",
          SecretAccessKey: SESSION.secret,
          AccessKeyId: SESSION.id,
        };
        const Expiration = new Date(Date.now() + 300_000).toISOString();
        const body = document(
          "CreateSessionResult",
          `<Credentials>${tags({ ...session, Expiration })}</Credentials>`,
        );
        return { status: 200, body };
      }
    }
    throw notImplemented();
  }

  /** Checks the address, the headers and the signature. Returns the object's key, or "" for the bucket. */
  #admit(request: Request): string {
    const { url, headers } = request;
    const { pathStyleError, regions, dialect } = this.#rules;
    const isVirtual = url.hostname.endsWith(`.${this.host}`);
    if (!isVirtual && pathStyleError) throw new Refusal(403, pathStyleError);
    const [bucket, ...path] = (
      isVirtual ? url.hostname.split(".")[0] + url.pathname : url.pathname.slice(1)
    ).split("/");
    if (bucket !== this.#bucket) throw new Refusal(404, "NoSuchBucket");

    const vendors = Object.keys(headers).filter((name) => /^x-(amz|goog)-/.test(name));
    if (dialect === "google" && new Set(vendors.map((name) => name[2])).size > 1)
      throw new Refusal(400, "ExcessHeaderValues");
    const isSession = dialect === "directory" && !url.searchParams.has("session");
    const keys = isSession
      ? { [SESSION.id]: SESSION.secret }
      : { [this.keys.accessKeyId]: this.keys.secretAccessKey };
    if (!regions.includes(checkSignature(request, keys)))
      throw new Refusal(
        400,
        "AuthorizationHeaderMalformed",
        `The region is wrong; expecting '${regions[0]}'`,
      );
    if (!url.searchParams.has("session") && !vendors.every((name) => KNOWN_HEADERS.test(name)))
      throw notImplemented();
    if (dialect !== "google" && vendors.some((name) => name.startsWith("x-goog")))
      throw notImplemented();
    return decodeURIComponent(path.join("/"));
  }

  #checkSum({ headers, body }: Request): void {
    const crc = Buffer.alloc(4);
    crc.writeUInt32BE(crc32(body));
    const sums = [
      ["md5", headers["content-md5"], createHash("md5").update(body).digest("base64")],
      ["crc32", headers["x-amz-checksum-crc32"], crc.toString("base64")],
    ] as const;
    const given = sums.filter(([, value]) => value !== undefined);
    if (given.length === 0) throw new Refusal(400, "InvalidRequest", "A checksum is missing");
    if (given.some(([kind]) => !this.#rules.checksums.includes(kind))) throw notImplemented();
    if (given.some(([, value, right]) => value !== right)) throw new Refusal(400, "BadDigest");
  }

  #put(key: string, request: Request): Reply {
    const { headers, body } = request;
    const { conditions, storageClasses, encryption, keeps } = this.#rules;
    if (headers["if-none-match"] && conditions === "refused") throw notImplemented();
    this.#checkSum(request);
    const storageClass = headers["x-amz-storage-class"] ?? headers["x-goog-storage-class"];
    if (storageClass && !storageClasses.includes(String(storageClass)))
      throw new Refusal(400, "InvalidStorageClass");
    const sse = headers["x-amz-server-side-encryption"];
    if (sse && !encryption.includes(String(sse))) throw notImplemented();
    const until = headers["x-amz-object-lock-retain-until-date"];
    if (until && keeps !== "locks") throw new Refusal(400, "InvalidRequest");
    const lockedUntil = until ? lockEnd(headers["x-amz-object-lock-mode"], until) : 0;
    const isCreateOnly =
      headers["x-goog-if-generation-match"] === "0" ||
      (headers["if-none-match"] === "*" && conditions === "honoured");
    if (isCreateOnly && this.shelf.current(key)) throw new Refusal(412, "PreconditionFailed");
    return { status: 200, headers: { etag: `"${this.shelf.put(key, body, lockedUntil).id}"` } };
  }

  #get(key: string, { url, headers }: Request): Reply {
    const id = url.searchParams.get(this.#rules.dialect === "google" ? "generation" : "versionId");
    const found = id === null ? this.shelf.current(key) : this.shelf.find(key, id);
    if (!found) throw new Refusal(404, id === null ? "NoSuchKey" : "NoSuchVersion");
    return ranged(found.bytes, headers.range, {
      etag: `"${found.id}"`,
      "last-modified": new Date(found.time).toUTCString(),
    });
  }

  #deleteMany(request: Request): Reply {
    if (this.#rules.dialect === "google") throw notImplemented();
    this.#checkSum(request);
    const keys = [...request.body.toString().matchAll(/<Key>(.*?)<\/Key>/g)].map(
      ([, key]) => key as string,
    );
    if (keys.length > 1000) throw new Refusal(400, "MalformedXML");
    for (const key of keys) this.shelf.delete(key);
    const deleted = keys.map((Key) => `<Deleted>${tags({ Key })}</Deleted>`);
    return { status: 200, body: document("DeleteResult", deleted.join("")) };
  }

  #retention(key: string, request: Request): Reply {
    const found = this.shelf.current(key);
    if (!found) throw new Refusal(404, "NoSuchKey");
    if (request.method === "GET") {
      if (!found.lockedUntil) throw new Refusal(404, "NoSuchObjectLockConfiguration");
      const RetainUntilDate = new Date(found.lockedUntil).toISOString();
      return {
        status: 200,
        body: document("Retention", tags({ Mode: "COMPLIANCE", RetainUntilDate })),
      };
    }
    this.#checkSum(request);
    const field = (name: string): string | undefined =>
      new RegExp(`<${name}>(.*?)<`).exec(request.body.toString())?.[1];
    const until = lockEnd(field("Mode"), field("RetainUntilDate"));
    if (until < found.lockedUntil)
      throw new Refusal(403, "AccessDenied", "The object is protected by object lock");
    found.lockedUntil = until;
    return { status: 200 };
  }
}

function lockEnd(mode: unknown, date: unknown): number {
  const until = Date.parse(String(date));
  if (mode === "COMPLIANCE" && until > Date.now()) return until;
  throw new Refusal(400, "InvalidArgument");
}
