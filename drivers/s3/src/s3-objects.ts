import {
  DeleteObjectCommand,
  DeleteObjectsCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  type PutObjectCommandInput,
} from "@aws-sdk/client-s3";
import {
  type CreateOptions,
  isStillOpenError,
  type ListOptions,
  type ObjectInfo,
  type ObjectStore,
  type ReadOptions,
  type RequestOptions,
  StillOpenError,
} from "@stillopen/core";
import { readAhead } from "@stillopen/objects/internal";
import { type Bucket, type Send, stackOf } from "./bucket.js";
import { explain, failureOf, isNotImplemented } from "./explain.js";
import type { S3Settings } from "./settings.js";
import { BadReply, isFromMinio, onReply, receive, sendContentMd5 } from "./wire.js";

const MAX_KEYS_PER_DELETE = 1000;
const PARALLEL_DELETES = 16;

export class S3Objects implements ObjectStore {
  readonly keepsNoBytes = true;
  readonly #bucket: Bucket;
  readonly #ofEveryWrite: Partial<PutObjectCommandInput>;
  /** Backblaze B2 answers a conditional write with 501. */
  #refusesConditions = false;

  constructor(bucket: Bucket, { storageClass, sse, kmsKey }: S3Settings) {
    this.#bucket = bucket;
    this.#ofEveryWrite = {
      StorageClass: storageClass?.toUpperCase() as PutObjectCommandInput["StorageClass"],
      ServerSideEncryption: sse ?? (kmsKey === undefined ? undefined : "aws:kms"),
      SSEKMSKeyId: kmsKey,
    };
  }

  create(name: string, bytes: Uint8Array, options: CreateOptions): Promise<"created" | "exists"> {
    const { uncontested, lockUntil } = options;
    const input: PutObjectCommandInput = {
      ...this.#bucket.at(name),
      ...this.#ofEveryWrite,
      ...this.#checksum,
      ...(lockUntil && {
        ObjectLockMode: "COMPLIANCE",
        ObjectLockRetainUntilDate: new Date(lockUntil),
      }),
      Body: bytes,
    };
    return this.#bucket.request(
      lockUntil ? "write and lock" : "write",
      name,
      options,
      async (send) => {
        const put = async (IfNoneMatch?: "*"): Promise<"created"> => {
          requireETag(await send(this.#summed(new PutObjectCommand({ ...input, IfNoneMatch }))));
          return "created";
        };
        if (uncontested && this.#refusesConditions) return put();
        try {
          return await put("*");
        } catch (error) {
          const failure = failureOf(error);
          if (failure.status === 412) return "exists";
          if (!isNotImplemented(failure)) throw error;
          if (!uncontested)
            throw needsConditions(explain(failure, "write", this.#bucket.urlOf(name)));
        }
        await put();
        // Only now is it known that the condition, and no other header, was the cause.
        this.#refusesConditions = true;
        return "created";
      },
    );
  }

  async read(name: string, options: ReadOptions): Promise<Uint8Array | undefined> {
    return (await this.#get(name, options))?.bytes;
  }

  async readVersion(
    name: string,
    version: string,
    options: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    return (await this.#get(name, options, version))?.bytes;
  }

  /** Asks for one byte. A HEAD has no body, so its 404 cannot tell a missing key from a bucket. */
  async stat(
    name: string,
    options: RequestOptions,
  ): Promise<{ size: number; time?: number } | undefined> {
    try {
      const found = await this.#get(name, { ...options, offset: 0, length: 1 });
      // Only an empty object has no first byte.
      return found && { size: found.size ?? 0, time: found.time };
    } catch (error) {
      if (!isStillOpenError(error, "ARCHIVED")) throw error;
    }
    return this.#bucket.request("read", name, options, async (send) => {
      const reply = requireETag(await send(new HeadObjectCommand(this.#bucket.at(name))));
      if (reply.ContentLength === undefined) throw new BadReply("the reply gives no size");
      return { size: reply.ContentLength, time: reply.LastModified?.getTime() };
    });
  }

  async *list(prefix: string, options: ListOptions): AsyncIterable<ObjectInfo> {
    const { bucket, keyPrefix } = this.#bucket.location;
    const wanted = keyPrefix + prefix;
    // A directory bucket lists only whole folders, and in no order.
    const query = this.#bucket.isDirectory
      ? { Bucket: bucket, Prefix: wanted.slice(0, wanted.lastIndexOf("/") + 1) }
      : {
          Bucket: bucket,
          Prefix: wanted,
          StartAfter: options.after ? wanted + options.after : undefined,
        };
    let token: string | undefined;
    do {
      yield* await this.#bucket.request("list", prefix, options, async (send) => {
        const page = await send(new ListObjectsV2Command({ ...query, ContinuationToken: token }));
        // The SDK parses any other 200 as an empty listing, and a short listing can lose data.
        if (page.IsTruncated === undefined) throw new BadReply("the reply is not a listing");
        const next = page.IsTruncated ? page.NextContinuationToken : undefined;
        if (page.IsTruncated && (!next || next === token)) {
          throw new BadReply("the listing is cut short, with no way to go on");
        }
        if (prefix === "" && !token && !next && !page.Contents?.length)
          await this.#checkNotHidden(send);
        token = next;
        return (page.Contents ?? []).flatMap(({ Key: key, Size: size }) => {
          if (!key?.startsWith(query.Prefix) || size === undefined) {
            throw new BadReply("the listing has an entry that was not asked for, or has no size");
          }
          const name = this.#bucket.nameOf(key);
          return name?.startsWith(prefix) ? [{ name, size }] : [];
        });
      });
    } while (token);
  }

  async delete(names: readonly string[], options: RequestOptions): Promise<void> {
    const distinct = [...new Set(names)];
    while (distinct.length > 0) {
      await this.#deleteBatch(distinct.splice(0, MAX_KEYS_PER_DELETE), options);
    }
  }

  /** MinIO lists a prefix as empty while an object has that very key, whatever lies under it. */
  async #checkNotHidden(send: Send): Promise<void> {
    const { bucket, keyPrefix, url } = this.#bucket.location;
    const key = keyPrefix.slice(0, -1);
    if (key === "" || this.#bucket.isDirectory) return;
    const command = new ListObjectsV2Command({ Bucket: bucket, Prefix: key, MaxKeys: 1 });
    let hides = false;
    onReply(stackOf(command), (reply) => {
      hides = isFromMinio(reply);
    });
    const page = await send(command).catch((error) => {
      // A policy may allow listing only within the prefix.
      if (failureOf(error).status !== 403) throw error;
    });
    if (!hides || page?.Contents?.[0]?.Key !== key) return;
    const message = `Cannot list ${url}: an object has that very name, and MinIO then hides what is under it.`;
    throw new StillOpenError("STORAGE_FAILED", message, {
      hint: "Move that object away, or use another prefix.",
    });
  }

  #deleteBatch(names: string[], options: RequestOptions): Promise<void> {
    const { bucket, keyPrefix, url } = this.#bucket.location;
    return this.#bucket.request(
      "delete",
      names.length > 1 ? "" : (names[0] as string),
      options,
      async (send, connection) => {
        // Google added batches late, and its emulators lack them. Single deletes are free there.
        if (connection.isGoogle) return this.#deleteSingly(names, send);
        const objects = names.map((name) => ({ Key: keyPrefix + name }));
        const input = { Bucket: bucket, Delete: { Objects: objects }, ...this.#checksum };
        const reply = await send(this.#summed(new DeleteObjectsCommand(input))).catch((error) => {
          if (!isNotImplemented(failureOf(error))) throw error;
        });
        if (!reply) return this.#deleteSingly(names, send);
        const { Deleted: deleted = [], Errors: errors = [] } = reply;
        const refused = errors.find((entry) => entry.Code !== "NoSuchKey");
        if (refused) {
          const name = names.find((name) => keyPrefix + name === refused.Key) ?? "";
          const failure = failureOf({ code: refused.Code, message: refused.Message });
          throw explain({ ...failure, inBatch: true }, "delete", `${url}/${name}`);
        }
        const gone = new Set([...deleted, ...errors].map((entry) => entry.Key));
        if (!objects.every((object) => gone.has(object.Key))) {
          throw new BadReply("the reply does not account for every object");
        }
      },
    );
  }

  async #deleteSingly(names: string[], send: Send): Promise<void> {
    const failures: unknown[] = [];
    const remove = async (name: string): Promise<void> => {
      if (failures.length > 0) return;
      await send(new DeleteObjectCommand(this.#bucket.at(name))).catch((error) => {
        if (failureOf(error).code !== "NoSuchKey") failures.push(error);
      });
    };
    // Every request is waited for, so that nothing is still being deleted after the call fails.
    for await (const _ of readAhead(names, PARALLEL_DELETES, remove));
    if (failures.length > 0) throw failures[0];
  }

  /** The size is unknown where the range starts at or past the object's end. */
  #get(
    name: string,
    options: ReadOptions,
    version?: string,
  ): Promise<{ bytes: Uint8Array; size?: number; time?: number } | undefined> {
    const { offset = 0, length } = options;
    const end = offset + (length ?? Number.POSITIVE_INFINITY);
    const last = Number.isSafeInteger(end) ? end - 1 : "";
    const range = offset === 0 && last === "" ? undefined : `bytes=${offset}-${last}`;
    const input = { ...this.#bucket.at(name), Range: range, VersionId: version };
    return this.#bucket.request(
      version ? "read a version of" : "read",
      name,
      options,
      async (send) => {
        try {
          const reply = await send(new GetObjectCommand(input));
          const bytes = await receive(requireETag(reply).Body);
          const time = reply.LastModified?.getTime();
          // A server may ignore the range, and send the whole object.
          if (reply.$metadata.httpStatusCode === 200 && !reply.ContentRange) {
            return { bytes: bytes.subarray(offset, end), size: bytes.length, time };
          }
          const [, start, size = 0] =
            /(\d+)-\d+\/(\d+)/.exec(reply.ContentRange ?? "")?.map(Number) ?? [];
          if (start !== offset || bytes.length !== Math.min(end, size) - offset) {
            throw new BadReply("the reply is not the range that was asked for");
          }
          return { bytes, size, time };
        } catch (error) {
          const { code, status } = failureOf(error);
          if (status === 404 && /^NoSuch(Key|Version)$/.test(code)) return undefined;
          if (status === 416 && range) return { bytes: new Uint8Array() };
          throw error;
        }
      },
    );
  }

  /** A directory bucket refuses Content-MD5, and takes the SDK's own checksums. */
  get #checksum(): { ChecksumAlgorithm?: "CRC32" } {
    return this.#bucket.isDirectory ? { ChecksumAlgorithm: "CRC32" } : {};
  }

  #summed<Command extends PutObjectCommand | DeleteObjectsCommand>(command: Command): Command {
    if (!this.#bucket.isDirectory) sendContentMd5(stackOf(command));
    return command;
  }
}

function needsConditions({ code, message, details, cause }: StillOpenError): StillOpenError {
  const hint =
    "A store needs conditional writes, which Backblaze B2 and some others lack. Such a server will do for a repository.";
  return new StillOpenError(code, message, { hint, details, cause });
}

/** A proxy's own page, or an error after the status line, comes as a 200 with no ETag. */
function requireETag<T extends { ETag?: string | undefined }>(reply: T): T {
  if (!reply.ETag) throw new BadReply("the reply has no ETag");
  return reply;
}
