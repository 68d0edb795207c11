import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import type { S3Client } from "@aws-sdk/client-s3";
import { asBuffer } from "@stillopen/core/internal";

// All of this goes on single commands, so a user's client is left as it was.
type Stack = Pick<S3Client["middlewareStack"], "add">;

export interface WireMessage {
  headers: Record<string, string>;
  body?: unknown;
}

interface WireResponse extends WireMessage {
  statusCode: number;
}

const UPLOAD_SLICE_BYTES = 64 * 1024;
const ERROR_DOCUMENT = /^\s*(<\?xml[^>]*>\s*)?<Error[\s>]/;

/** A reply that is not what it claims to be. Another try may get a whole one. */
export class BadReply extends Error {}

/** Content-MD5 is the one checksum that every compatible server takes. */
export function sendContentMd5(stack: Stack): void {
  stack.add(
    (next) => (call) => {
      const { headers, body } = call.request as WireMessage;
      for (const name of Object.keys(headers)) {
        if (/^x-amz-(sdk-)?checksum-/i.test(name)) delete headers[name];
      }
      headers["content-md5"] = createHash("md5")
        .update((body ?? "") as string | Uint8Array)
        .digest("base64");
      return next(call);
    },
    { step: "build", priority: "low" },
  );
}

/**
 * Sits next to the socket, inside signing and any retries. It reports progress both ways, and
 * reads each body to its end, so that none is left to hold a connection.
 */
export function watchTransfer(stack: Stack, onProgress: (() => void) | undefined): void {
  stack.add(
    (next, context) => async (call) => {
      const request = withProgress(call.request as WireMessage, onProgress);
      const result = await next({ ...call, request });
      const response = result.response as WireResponse;
      if (isDroppedAfter(response)) {
        (response.body as Readable).destroy();
        response.body = Readable.from([]);
        return result;
      }
      const bytes = await receive(response.body, onProgress);
      const announced = Number(response.headers["content-length"] ?? bytes.length);
      if (context.commandName !== "HeadObjectCommand" && announced !== bytes.length) {
        throw new BadReply("the reply was not as long as announced");
      }
      // An object may hold any text, but then it comes with an ETag.
      const isObject = context.commandName === "GetObjectCommand" && response.headers.etag;
      if (!isObject && ERROR_DOCUMENT.test(bytes.toString("latin1", 0, 256))) {
        if (response.statusCode < 300) response.statusCode = 503;
      }
      response.body = Readable.from([bytes]);
      return result;
    },
    { step: "deserialize", priority: "low" },
  );
}

/** MinIO closes the connection after a 412 without saying so, which would fail the next request. */
function isDroppedAfter(response: WireResponse): boolean {
  return response.statusCode === 412 && isFromMinio(response) && response.body instanceof Readable;
}

export function isFromMinio({ headers }: WireMessage): boolean {
  return /minio/i.test(headers.server ?? "");
}

/** Shows `notice` the reply to a command, whatever its status, before the SDK reads it. */
export function onReply(stack: Stack, notice: (reply: WireMessage) => unknown): void {
  stack.add(
    (next) => async (call) => {
      const result = await next(call);
      await notice(result.response as WireMessage);
      return result;
    },
    { step: "deserialize", priority: "low" },
  );
}

function withProgress(request: WireMessage, onProgress: (() => void) | undefined): WireMessage {
  const { body } = request;
  if (!(onProgress && body instanceof Uint8Array && body.length > UPLOAD_SLICE_BYTES)) {
    return request;
  }
  // The socket asks for each slice only when it has room for it.
  const slices = function* (): Generator<Uint8Array> {
    for (let start = 0; start < body.length; start += UPLOAD_SLICE_BYTES) {
      onProgress();
      yield body.subarray(start, start + UPLOAD_SLICE_BYTES);
    }
  };
  // A copy, because a client that retries needs the bytes again.
  const copy: WireMessage = Object.assign(Object.create(Object.getPrototypeOf(request)), request);
  copy.body = Readable.from(slices(), { objectMode: false });
  return copy;
}

/** A body that is in one piece is not copied. */
export async function receive(body: unknown, onProgress?: () => void): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    onProgress?.();
  }
  return chunks.length === 1 ? asBuffer(chunks[0] as Uint8Array) : Buffer.concat(chunks);
}
