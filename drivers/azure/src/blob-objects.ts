import { addAbortListener, setMaxListeners } from "node:events";
import type { BlobItem, BlockBlobClient, ContainerClient } from "@azure/storage-blob";
import {
  isStillOpenError,
  type ObjectInfo,
  type ObjectStore,
  type ReadOptions,
  type RequestOptions,
  throwIfAborted,
} from "@stillopen/core";
import type { Connection } from "./connection.js";
import { type Action, answerOf, explain, UnsoundReply } from "./explain.js";
import type { AzureLocation } from "./location.js";
import { download, upload } from "./transfer.js";

const PARALLEL_DELETES = 16;
const ABSENT = /^404 BlobNotFound$/;
/** A create-only SAS and an immutable container each refuse an overwrite in their own words. */
const TAKEN =
  /^(409 BlobAlreadyExists|412 ConditionNotMet|403 UnauthorizedBlobOverwrite|409 BlobImmutable\w+)$/;

export class BlobObjects implements ObjectStore {
  readonly keepsNoBytes = true;
  readonly #location: AzureLocation;
  readonly #connection: Connection;

  constructor(location: AzureLocation, connection: Connection) {
    this.#location = location;
    this.#connection = connection;
  }

  create(name: string, bytes: Uint8Array, options: RequestOptions): Promise<"created" | "exists"> {
    return this.#request("write", name, options, async (container, signal) => {
      try {
        await upload(this.#blob(container, name), bytes, { ...options, signal });
        return "created";
      } catch (error) {
        // A create-only SAS can get a plain refusal for a name that is taken.
        const refused = answerOf(error).serviceCode === "AuthorizationPermissionMismatch";
        if (refused && (await this.stat(name, { signal }).catch(unlessDenied))) return "exists";
        return answering(TAKEN, "exists" as const)(error);
      }
    });
  }

  read(name: string, options: ReadOptions): Promise<Uint8Array | undefined> {
    return this.#request("read", name, options, (container, signal) =>
      download(this.#blob(container, name), { ...options, signal })
        .catch(answering(/^416 /, new Uint8Array()))
        .catch(answering(ABSENT, undefined)),
    );
  }

  stat(name: string, options: RequestOptions): Promise<{ size: number } | undefined> {
    return this.#request("read", name, options, async (container, abortSignal) => {
      const found = await this.#blob(container, name)
        .getProperties({ abortSignal })
        .catch(answering(ABSENT, undefined));
      if (!found) return undefined;
      if (found.etag && found.contentLength !== undefined) return { size: found.contentLength };
      throw new UnsoundReply("the reply does not describe a blob");
    });
  }

  async *list(prefix: string, options: RequestOptions): AsyncIterable<ObjectInfo> {
    let marker: string | undefined;
    do {
      const page = await this.#listPage(prefix, marker, options);
      options.onProgress?.();
      yield* page.objects;
      marker = page.nextMarker;
    } while (marker);
  }

  /** Singly, not in batches: a delete is free, and a batch hides its failures inside a 202. */
  async delete(names: readonly string[], options: RequestOptions): Promise<void> {
    // Node warns when more than ten listen to one signal, and the caller's is not ours to change.
    const signal = AbortSignal.any(options.signal ? [options.signal] : []);
    setMaxListeners(PARALLEL_DELETES, signal);
    const waiting = [...names];
    const failures: unknown[] = [];
    const work = async (): Promise<void> => {
      while (waiting.length > 0 && failures.length === 0) {
        await this.#deleteOne(waiting.pop() as string, { signal });
        options.onProgress?.();
      }
    };
    // Every worker is waited for, so that nothing is still being deleted after the call fails.
    await Promise.all(
      Array.from({ length: PARALLEL_DELETES }, () => work().catch((error) => failures.push(error))),
    );
    if (failures.length > 0) throw failures[0];
  }

  #deleteOne(name: string, options: RequestOptions): Promise<void> {
    return this.#request("delete", name, options, async (container, abortSignal) => {
      const reply = await this.#blob(container, name)
        .delete({ abortSignal })
        .catch(answering(ABSENT, undefined));
      if (reply && Reflect.get(reply._response, "bodyAsText")) {
        throw new UnsoundReply("the reply does not confirm the delete");
      }
    });
  }

  #listPage(
    prefix: string,
    marker: string | undefined,
    options: RequestOptions,
  ): Promise<{ objects: ObjectInfo[]; nextMarker: string | undefined }> {
    const { blobPrefix } = this.#location;
    return this.#request("list", prefix, options, async (container, abortSignal) => {
      // The SDK changes this object, so it is not read again.
      const query = { prefix: blobPrefix + prefix, includeMetadata: true, abortSignal };
      const pages = container.listBlobsFlat(query).byPage({ continuationToken: marker });
      const { value: page } = await pages.next();
      if (!page?.containerName || (marker && page.continuationToken === marker)) {
        throw new UnsoundReply("the reply is not the next page of the listing");
      }
      const blobs: BlobItem[] = page.segment.blobItems;
      const objects = blobs.filter(isNoFolder).map(({ name, properties }) => {
        if (name.startsWith(blobPrefix + prefix) && properties.contentLength !== undefined) {
          return { name: name.slice(blobPrefix.length), size: properties.contentLength };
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
