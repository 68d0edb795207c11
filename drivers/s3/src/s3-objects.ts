import {
  DeleteObjectsCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  type S3Client,
} from "@aws-sdk/client-s3";
import {
  isStillOpenError,
  type ListOptions,
  type ObjectInfo,
  type ObjectStore,
  type ReadOptions,
  type RequestOptions,
  StillOpenError,
} from "@stillopen/core";
import type { Connect } from "./connection.js";
import { type Action, explain, failureOf } from "./explain.js";
import type { S3Location } from "./location.js";
import { request } from "./request.js";
import { BadReply, onMinio, receive, sendContentMd5, watchTransfer } from "./wire.js";

const MAX_KEYS_PER_DELETE = 1000;
/** What consoles and Hadoop write to stand for a folder. */
const FOLDER_MARKER = /(\/|_\$folder\$)$/;

type Send = S3Client["send"];

export class S3Objects implements ObjectStore {
  readonly keepsNoBytes = true;
  // Private in earnest, so that printing a driver shows no credentials.
  readonly #location: S3Location;
  readonly #connect: Connect;

  constructor(location: S3Location, connect: Connect) {
    this.#location = location;
    this.#connect = connect;
  }

  create(name: string, bytes: Uint8Array, options: RequestOptions): Promise<"created" | "exists"> {
    return this.#request("write", name, options, async (send) => {
      const command = new PutObjectCommand({ ...this.#at(name), Body: bytes, IfNoneMatch: "*" });
      sendContentMd5(command.middlewareStack as S3Client["middlewareStack"]);
      try {
        requireETag(await send(command));
        return "created";
      } catch (error) {
        if (failureOf(error).status === 412) return "exists";
        throw error;
      }
    });
  }

  async read(name: string, options: ReadOptions): Promise<Uint8Array | undefined> {
    return (await this.#get(name, options))?.bytes;
  }

  /** Asks for one byte. A HEAD has no body, so its 404 cannot tell a missing key from a bucket. */
  async stat(name: string, options: RequestOptions): Promise<{ size: number } | undefined> {
    try {
      const found = await this.#get(name, { ...options, offset: 0, length: 1 });
      // Only an empty object has no first byte.
      return found && { size: found.size ?? 0 };
    } catch (error) {
      if (!isStillOpenError(error, "ARCHIVED")) throw error;
    }
    return this.#request("read", name, options, async (send) => {
      const reply = requireETag(await send(new HeadObjectCommand(this.#at(name))));
      if (reply.ContentLength === undefined) throw new BadReply("the reply gives no size");
      return { size: reply.ContentLength };
    });
  }

  async *list(prefix: string, options: ListOptions): AsyncIterable<ObjectInfo> {
    const { bucket, keyPrefix } = this.#location;
    const start = options.after && { StartAfter: keyPrefix + prefix + options.after };
    const query = { Bucket: bucket, Prefix: keyPrefix + prefix, ...start };
    let token: string | undefined;
    do {
      yield* await this.#request("list", prefix, options, async (send) => {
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
          return FOLDER_MARKER.test(key) ? [] : [{ name: key.slice(keyPrefix.length), size }];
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
    const { bucket, keyPrefix, url } = this.#location;
    const key = keyPrefix.slice(0, -1);
    if (key === "") return;
    const command = new ListObjectsV2Command({ Bucket: bucket, Prefix: key, MaxKeys: 1 });
    let hides = false;
    onMinio(command.middlewareStack as S3Client["middlewareStack"], () => {
      hides = true;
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
    const { bucket, keyPrefix, url } = this.#location;
    return this.#request("delete", names.length > 1 ? "" : names[0], options, async (send) => {
      const objects = names.map((name) => ({ Key: keyPrefix + name }));
      const command = new DeleteObjectsCommand({ Bucket: bucket, Delete: { Objects: objects } });
      sendContentMd5(command.middlewareStack as S3Client["middlewareStack"]);
      const { Deleted: deleted = [], Errors: errors = [] } = await send(command);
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
    });
  }

  /** The size is unknown where the range starts at or past the object's end. */
  #get(
    name: string,
    options: ReadOptions,
  ): Promise<{ bytes: Uint8Array; size?: number } | undefined> {
    const { offset = 0, length } = options;
    const end = offset + (length ?? Number.POSITIVE_INFINITY);
    const last = Number.isSafeInteger(end) ? end - 1 : "";
    const range = offset === 0 && last === "" ? undefined : `bytes=${offset}-${last}`;
    return this.#request("read", name, options, async (send) => {
      try {
        const reply = await send(new GetObjectCommand({ ...this.#at(name), Range: range }));
        const bytes = await receive(requireETag(reply).Body);
        // A server may ignore the range, and send the whole object.
        if (reply.$metadata.httpStatusCode === 200 && !reply.ContentRange) {
          return { bytes: bytes.subarray(offset, end), size: bytes.length };
        }
        const [, start, size = 0] =
          /(\d+)-\d+\/(\d+)/.exec(reply.ContentRange ?? "")?.map(Number) ?? [];
        if (start !== offset || bytes.length !== Math.min(end, size) - offset) {
          throw new BadReply("the reply is not the range that was asked for");
        }
        return { bytes, size };
      } catch (error) {
        const { code, status } = failureOf(error);
        if (status === 404 && code === "NoSuchKey") return undefined;
        if (status === 416 && range) return { bytes: new Uint8Array() };
        throw error;
      }
    });
  }

  #at(name: string): { Bucket: string; Key: string } {
    return { Bucket: this.#location.bucket, Key: this.#location.keyPrefix + name };
  }

  #request<T>(
    action: Action,
    name: string | undefined,
    { signal, onProgress }: RequestOptions,
    exchange: (send: Send) => Promise<T>,
  ): Promise<T> {
    const url = `${this.#location.url}/${name}`;
    return request({ action, url, signal, connect: this.#connect }, (client) =>
      exchange((command: Parameters<Send>[0]) => {
        watchTransfer(command.middlewareStack, onProgress);
        return client.send(command, { abortSignal: signal });
      }),
    );
  }
}

/** A proxy's own page, or an error after the status line, comes as a 200 with no ETag. */
function requireETag<T extends { ETag?: string | undefined }>(reply: T): T {
  if (!reply.ETag) throw new BadReply("the reply has no ETag");
  return reply;
}
