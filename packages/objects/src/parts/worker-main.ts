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

/** Enough for two collections of the young heap that the pool sets, in arrays that are small enough to go there. */
const GARBAGE = { arrays: 256, length: 1024 };
/** The compiler would leave out an array that goes nowhere. */
const garbage: unknown[] = [];

export default async function work(task: Task): Promise<unknown> {
  await freeCodecsBuffers();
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

/**
 * What the LZ4 addon and the cipher allocate for a task, twice its size, is freed only by a collection and then
 * a turn of the event loop. A task with large records makes too little other garbage to bring one about.
 */
function freeCodecsBuffers(): Promise<unknown> {
  for (let left = GARBAGE.arrays; left > 0; left--) garbage[0] = new Array(GARBAGE.length);
  return setImmediate();
}

/** The views' memory moves to the other thread, and is not copied. */
function moved(reply: Reply, views: readonly Uint8Array[]): unknown {
  return Tinypool.move({
    [Tinypool.transferableSymbol]: views.map(({ buffer }) => buffer),
    [Tinypool.valueSymbol]: reply,
  } as unknown as Parameters<typeof Tinypool.move>[0]);
}
