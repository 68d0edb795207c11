// What a worker of the pool runs. It loads little, so that it starts quickly.
import { setImmediate } from "node:timers/promises";
import { type ErrorCode, type ErrorDetails, isStillOpenError } from "@stillopen/core";
import Tinypool from "tinypool";
import { blockingEncoderOf, type CodecName } from "../sealed/codec.js";
import { type OpenedPart, type OpenJob, openPart } from "./open-part.js";
import { type SealedPart, type SealJob, sealPart } from "./seal-part.js";

/** An empty one only starts a worker. */
export type Task =
  { readonly seal: SealJob; readonly codec: CodecName } | { readonly open?: OpenJob };

/** An error that crosses threads loses all but its message, so ours come back as values. */
export type Reply =
  | { readonly result: SealedPart | OpenedPart }
  | {
      readonly failure: {
        code: ErrorCode;
        message: string;
        hint: string | undefined;
        details: ErrorDetails;
      };
    };

export default async function work(task: Task): Promise<unknown> {
  // What the LZ4 addon allocated for the last task is freed only as the event loop turns.
  await setImmediate();
  try {
    if ("seal" in task) {
      const result = await sealPart(task.seal, blockingEncoderOf(task.codec));
      return moved({ result }, [result.sealed, result.entries]);
    }
    if (!task.open) return { result: undefined };
    const result = await openPart(task.open);
    return moved({ result }, [result.bytes, result.overlay]);
  } catch (error) {
    if (!isStillOpenError(error)) throw error;
    const { code, message, hint, details } = error;
    return { failure: { code, message, hint, details } } satisfies Reply;
  }
}

/** The views' memory moves to the other thread, and is not copied. */
function moved(reply: Reply, views: readonly Uint8Array[]): unknown {
  return Tinypool.move({
    [Tinypool.transferableSymbol]: views.map(({ buffer }) => buffer),
    [Tinypool.valueSymbol]: reply,
  } as unknown as Parameters<typeof Tinypool.move>[0]);
}
