import { createReadStream, open } from "node:fs";
import { Socket } from "node:net";
import { addAbortSignal, type Readable } from "node:stream";
import { promisify } from "node:util";
import { throwIfAborted } from "@stillopen/core";
import { statsOf } from "../descriptor-stats.js";
import { fileFailed } from "../failure.js";

export interface Input {
  /** Known only for a regular file, which is also the only input that can be read twice. */
  readonly size: number | undefined;
  read(): AsyncIterable<Buffer>;
}

/** No path, or "-", is standard input. The input stays open until the process ends. */
export async function openInput(path: string | undefined, signal: AbortSignal): Promise<Input> {
  const name = path === "-" ? undefined : path;
  const failed = (error: unknown): never => {
    throwIfAborted(signal);
    throw fileFailed(`read ${name ?? "standard input"}`, error);
  };
  const fd = name === undefined ? 0 : await promisify(open)(name, "r").catch(failed);
  const stats = statsOf(fd);
  // Node gives a folder on standard input as an empty stream.
  if (stats.isDirectory()) failed("it is a folder");

  function streamOf(): Readable {
    if (name === undefined) return process.stdin;
    // A file read that waits for a silent pipe could not be cancelled.
    if (stats.isFIFO()) return new Socket({ fd, writable: false });
    return createReadStream(name, { fd, autoClose: false, ...(stats.isFile() && { start: 0 }) });
  }

  return {
    size: name !== undefined && stats.isFile() ? Number(stats.size) : undefined,
    async *read() {
      try {
        yield* addAbortSignal(signal, streamOf());
      } catch (error) {
        failed(error);
      }
    },
  };
}
