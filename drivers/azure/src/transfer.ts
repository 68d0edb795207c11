import { createHash } from "node:crypto";
import { addAbortSignal, Readable } from "node:stream";
import type { BlobClient, BlobImmutabilityPolicy, BlockBlobClient } from "@azure/storage-blob";
import type { CreateOptions, ReadOptions } from "@stillopen/core";
import { UnsoundReply } from "./explain.js";
import type { AzureSettings } from "./settings.js";

const SLICE_BYTES = 64 * 1024;

/** One Put Blob, which Azure applies whole and bills once. It fails if the name is taken. */
export async function upload(
  blob: BlockBlobClient,
  bytes: Uint8Array,
  { signal, onProgress, lockUntil }: CreateOptions,
  { storageClass, encryptionScope }: AzureSettings,
): Promise<void> {
  // The SDK reports a buffer as sent at once. Slices are drawn only as the socket takes them.
  function* slices(): Generator<Uint8Array> {
    for (let rest = bytes; rest.length > 0; rest = rest.subarray(SLICE_BYTES)) {
      onProgress?.();
      yield rest.subarray(0, SLICE_BYTES);
    }
  }
  const body = (): Readable => Readable.from(slices(), { objectMode: false });
  const reply = await blob.upload(body, bytes.length, {
    abortSignal: signal,
    tier: storageClass?.toLowerCase().replace(/^./, (first) => first.toUpperCase()),
    encryptionScope,
    immutabilityPolicy: lockUntil ? lockedPolicy(lockUntil) : undefined,
    conditions: { ifNoneMatch: "*" },
    blobHTTPHeaders: { blobContentMD5: createHash("md5").update(bytes).digest() },
  });
  if (!reply.etag || Reflect.get(reply._response, "bodyAsText")) {
    throw new UnsoundReply("the reply does not confirm the write");
  }
}

/** Azure's dates have whole seconds, so it rounds up. */
export function lockedPolicy(until: number): BlobImmutabilityPolicy {
  return { policyMode: "Locked", expiriesOn: new Date(Math.ceil(until / 1000) * 1000) };
}

export async function download(
  blob: BlobClient,
  { offset = 0, length, signal, onProgress }: ReadOptions & { signal: AbortSignal },
): Promise<Uint8Array> {
  const end = offset + (length ?? Number.POSITIVE_INFINITY);
  const count = Number.isSafeInteger(end) ? length : undefined;
  const reply = await blob.download(offset, count, { abortSignal: signal, maxRetryRequests: 0 });
  const chunks: Buffer[] = [];
  for await (const chunk of addAbortSignal(signal, reply.readableStreamBody as Readable)) {
    onProgress?.();
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  if (bytes.length !== reply.contentLength) throw new UnsoundReply("the body was cut short");

  // Something on the way may drop the range header, and then the whole blob comes.
  if (reply._response.status === 200 && !reply.contentRange) return bytes.subarray(offset, end);
  const range = /(?<first>\d+)--?\d+\/(?<size>\d+)/.exec(reply.contentRange ?? "")?.groups;
  const expectedBytes = Math.min(end, Number(range?.size)) - offset;
  if (Number(range?.first) === offset && bytes.length === expectedBytes) return bytes;
  throw new UnsoundReply("the reply holds another range than the one asked for");
}
