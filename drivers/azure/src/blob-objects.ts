import { addAbortListener, setMaxListeners } from "node:events";
import type { BlobItem, BlockBlobClient, ContainerClient } from "@azure/storage-blob";
import {
  type CreateOptions,
  type DeleteOptions,
  isStillOpenError,
  type ObjectInfo,
  type ObjectStore,
  type ObjectVersion,
  type ReadOptions,
  type RequestOptions,
  StillOpenError,
  throwIfAborted,
} from "@stillopen/core";
import type { Connection } from "./connection.js";
import { type Action, answerOf, explain, LOCKS_HINT, UnsoundReply } from "./explain.js";
import type { AzureLocation } from "./location.js";
import type { AzureSettings } from "./settings.js";
import { download, lockedPolicy, upload } from "./transfer.js";

const PARALLEL_DELETES = 16;
const ABSENT = /^404 BlobNotFound$/;
const ABSENT_OR_LOCKED = /^(404 BlobNotFound|409 BlobImmutable\w+)$/;
/** A create-only SAS and an immutable container each refuse an overwrite in their own words. */
const TAKEN =
  /^(409 BlobAlreadyExists|412 ConditionNotMet|403 UnauthorizedBlobOverwrite|409 BlobImmutable\w+)$/;

type Listed = ObjectVersion & { readonly size: number };

export class BlobObjects implements ObjectStore {
  readonly keepsNoBytes = true;
  readonly #location: AzureLocation;
  readonly #connection: Connection;
  readonly #settings: AzureSettings;
  #hasVersions = false;

  constructor(location: AzureLocation, connection: Connection, settings: AzureSettings) {
    this.#location = location;
    this.#connection = connection;
    this.#settings = settings;
  }

  create(name: string, bytes: Uint8Array, options: CreateOptions): Promise<"created" | "exists"> {
    return this.#request(
      options.lockUntil ? "write and lock" : "write",
      name,
      options,
      async (container, signal) => {
        try {
          await upload(this.#blob(container, name), bytes, { ...options, signal }, this.#settings);
          return "created";
        } catch (error) {
          // A create-only SAS can get a plain refusal for a name that is taken.
          const refused = answerOf(error).serviceCode === "AuthorizationPermissionMismatch";
          if (refused && (await this.stat(name, { signal }).catch(unlessDenied))) return "exists";
          return answering(TAKEN, "exists" as const)(error);
        }
      },
    );
  }

  read(name: string, options: ReadOptions): Promise<Uint8Array | undefined> {
    return this.readVersion(name, "", options);
  }

  /** A blob from before versioning was turned on has the version "". */
  readVersion(
    name: string,
    version: string,
    options: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    return this.#request("read", name, options, (container, signal) => {
      const blob = this.#blob(container, name);
      return download(version ? blob.withVersion(version) : blob, { ...options, signal })
        .catch(answering(/^416 /, new Uint8Array()))
        .catch(answering(ABSENT, undefined));
    });
  }

  async stat(
    name: string,
    options: RequestOptions,
  ): Promise<{ size: number; time?: number } | undefined> {
    const found = await this.#properties(name, options);
    return found && { size: found.size, time: found.time };
  }

  async *list(prefix: string, options: RequestOptions): AsyncIterable<ObjectInfo> {
    for await (const { name, size } of this.#listBlobs(prefix, false, options))
      yield { name, size };
  }

  /** Azure keeps no date of a delete, so a deleted blob shows only its writes. */
  async *listVersions(prefix: string, options: RequestOptions): AsyncIterable<ObjectVersion> {
    await this.#checkVersions(options);
    // It lists a name's versions oldest first.
    let ofOneName: ObjectVersion[] = [];
    for await (const each of this.#listBlobs(prefix, true, options)) {
      if (ofOneName[0]?.name === each.name) ofOneName.unshift(each);
      else {
        yield* ofOneName;
        ofOneName = [each];
      }
    }
    yield* ofOneName;
  }

  checkLocks(options: RequestOptions): Promise<{ now: number }> {
    return this.#request("read", "", options, async (container, abortSignal) => {
      try {
        const found = await container.getProperties({ abortSignal });
        if (found.isImmutableStorageWithVersioningEnabled)
          return { now: found.date?.getTime() ?? Date.now() };
      } catch (error) {
        // A container's SAS cannot read its properties. The first locked write then tells.
        const { status, serviceCode, date } = answerOf(error);
        if (status === 403 && /^Authorization/.test(serviceCode))
          return { now: date ?? Date.now() };
        throw error;
      }
      const message = `The container of ${this.#location.url} has no version-level immutability.`;
      throw new StillOpenError("UNSUPPORTED", message, { hint: LOCKS_HINT });
    });
  }

  async lock(name: string, until: number, options: RequestOptions): Promise<void> {
    try {
      await this.#request("lock", name, options, (container, abortSignal) =>
        this.#blob(container, name)
          .setImmutabilityPolicy(lockedPolicy(until), { abortSignal })
          .catch(answering(ABSENT, undefined)),
      );
    } catch (error) {
      if (!isStillOpenError(error, "ACCESS_DENIED", "STORAGE_FAILED")) throw error;
      // Azure refuses to shorten a lock.
      if (((await this.lockedUntil(name, options)) ?? until) < until) throw error;
    }
  }

  async lockedUntil(name: string, options: RequestOptions): Promise<number | undefined> {
    return (await this.#properties(name, options))?.lockedUntil;
  }

  /** Singly, not in batches: a delete is free, and a batch hides its failures inside a 202. */
  async delete(names: readonly string[], options: DeleteOptions): Promise<void> {
    // Node warns when more than ten listen to one signal, and the caller's is not ours to change.
    const signal = AbortSignal.any(options.signal ? [options.signal] : []);
    setMaxListeners(PARALLEL_DELETES, signal);
    const waiting = [...names];
    const failures: unknown[] = [];
    const work = async (): Promise<void> => {
      while (waiting.length > 0 && failures.length === 0) {
        await this.#deleteOne(waiting.pop() as string, { signal, skipLocked: options.skipLocked });
        options.onProgress?.();
      }
    };
    // Every worker is waited for, so that nothing is still being deleted after the call fails.
    await Promise.all(
      Array.from({ length: PARALLEL_DELETES }, () => work().catch((error) => failures.push(error))),
    );
    if (failures.length > 0) throw failures[0];
  }

  #deleteOne(name: string, options: DeleteOptions): Promise<void> {
    return this.#request("delete", name, options, async (container, abortSignal) => {
      const reply = await this.#blob(container, name)
        .delete({ abortSignal })
        .catch(answering(options.skipLocked ? ABSENT_OR_LOCKED : ABSENT, undefined));
      if (reply && Reflect.get(reply._response, "bodyAsText")) {
        throw new UnsoundReply("the reply does not confirm the delete");
      }
    });
  }

  #properties(
    name: string,
    options: RequestOptions,
  ): Promise<{ size: number; time?: number; lockedUntil: number } | undefined> {
    return this.#request("read", name, options, async (container, abortSignal) => {
      const found = await this.#blob(container, name)
        .getProperties({ abortSignal })
        .catch(answering(ABSENT, undefined));
      if (!found) return undefined;
      const {
        etag,
        contentLength: size,
        immutabilityPolicyMode: mode,
        immutabilityPolicyExpiresOn: end,
      } = found;
      if (!etag || size === undefined) throw new UnsoundReply("the reply does not describe a blob");
      return {
        size,
        time: found.lastModified?.getTime(),
        lockedUntil: mode?.toLowerCase() === "locked" && end ? end.getTime() : 0,
      };
    });
  }

  /** An account with no versioning lists its blobs all the same, which would pass for its whole past. */
  async #checkVersions(options: RequestOptions): Promise<void> {
    if (this.#hasVersions) return;
    let isEmpty = true;
    for await (const { version } of this.#listBlobs("", true, options)) {
      isEmpty = false;
      this.#hasVersions = version !== "";
      if (this.#hasVersions) return;
    }
    if (isEmpty) return;
    throw new StillOpenError(
      "UNSUPPORTED",
      `The account of ${this.#location.url} keeps no versions, so it cannot be read as it was.`,
      {
        hint: "Turn on blob versioning for next time. For an earlier restore point, use at (--at).",
      },
    );
  }

  async *#listBlobs(
    prefix: string,
    includeVersions: boolean,
    options: RequestOptions,
  ): AsyncIterable<Listed> {
    let marker: string | undefined;
    do {
      const page = await this.#listPage(prefix, includeVersions, marker, options);
      options.onProgress?.();
      yield* page.objects;
      marker = page.nextMarker;
    } while (marker);
  }

  #listPage(
    prefix: string,
    includeVersions: boolean,
    marker: string | undefined,
    options: RequestOptions,
  ): Promise<{ objects: Listed[]; nextMarker: string | undefined }> {
    const { blobPrefix } = this.#location;
    return this.#request("list", prefix, options, async (container, abortSignal) => {
      // The SDK changes this object, so it is not read again.
      const query = {
        prefix: blobPrefix + prefix,
        includeMetadata: true,
        includeVersions,
        abortSignal,
      };
      const pages = container.listBlobsFlat(query).byPage({ continuationToken: marker });
      const { value: page } = await pages.next();
      if (!page?.containerName || (marker && page.continuationToken === marker)) {
        throw new UnsoundReply("the reply is not the next page of the listing");
      }
      const blobs: BlobItem[] = page.segment.blobItems;
      const objects = blobs
        .filter(isNoFolder)
        .map(({ name, properties, versionId, isCurrentVersion }) => {
          if (name.startsWith(blobPrefix + prefix) && properties.contentLength !== undefined) {
            return {
              name: name.slice(blobPrefix.length),
              size: properties.contentLength,
              version: versionId ?? "",
              // A version's id is its time, to well under a second.
              time: Date.parse(versionId ?? "") || properties.lastModified?.getTime(),
              isCurrent: !versionId || isCurrentVersion === true,
            };
          }
          throw new UnsoundReply("the listing has a blob of another prefix, or one with no size");
        });
      return { objects, nextMarker: page.continuationToken };
    });
  }

  #blob(container: ContainerClient, name: string): BlockBlobClient {
    return container.getBlockBlobClient(this.#location.blobPrefix + name);
  }

  async #request<T>(
    action: Action,
    name: string,
    { signal }: RequestOptions,
    exchange: (container: ContainerClient, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    throwIfAborted(signal);
    const own = new AbortController();
    const link = signal && addAbortListener(signal, () => own.abort());
    // Fetching a token does not always heed the signal.
    const aborted = new Promise<never>((_, reject) => addAbortListener(own.signal, reject));
    const client = this.#connection.client();
    try {
      const exchanged = client.then((container) => exchange(container, own.signal));
      return await Promise.race([exchanged, aborted]);
    } catch (error) {
      // The SDK refuses some replies by their headers, and leaves the body on the connection.
      own.abort();
      throwIfAborted(signal);
      if (isStillOpenError(error)) throw error;
      const told = explain(error, action, `${this.#location.url}/${name}`);
      if (told.code === "BAD_CREDENTIALS") this.#connection.refused(client);
      throw told;
    } finally {
      link?.[Symbol.dispose]();
    }
  }
}

/** Turns the one refusal that is really an answer into that answer. */
function answering<T>(refusal: RegExp, answer: T): (error: unknown) => T {
  return (error) => {
    const { status, serviceCode } = answerOf(error);
    if (refusal.test(`${status} ${serviceCode}`)) return answer;
    throw error;
  };
}

function unlessDenied(error: unknown): undefined {
  if (!isStillOpenError(error, "ACCESS_DENIED")) throw error;
}

/** An account with a hierarchical namespace lists its folders as blobs with this metadata. */
function isNoFolder({ name, metadata }: BlobItem): boolean {
  return !name.endsWith("/") && metadata?.hdi_isfolder?.toLowerCase() !== "true";
}
