import type { Readable } from "node:stream";
import { type ErrorCode, StillOpenError } from "@stillopen/core";
import { Subprocess } from "@stillopen/source-kit";
import type { Service } from "./follower/service.js";
import { PAGE_PIPE, PageReceiver } from "./page-pipe.js";

export type Method = Exclude<keyof Service, "close">;
export type Result<M extends Method> = Promise<Awaited<ReturnType<Service[M]>>>;

export interface Request {
  readonly id: number;
  readonly method: Method;
  readonly parameters: readonly unknown[];
}

export interface Reply {
  readonly id: number;
  readonly result?: unknown;
  /** The length of the result's `bytes`, which come through the page pipe. */
  readonly piped?: number;
  readonly failure?: { code: ErrorCode; message: string; hint: string | undefined };
}

/** One follower process, and calls to it. It ends when this process does. */
export class Child extends Subprocess {
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  #calls = 0;

  constructor(database: string) {
    super(new URL("./follower/main.js", import.meta.url), database);
    const pages = new PageReceiver(this.process.stdio?.[PAGE_PIPE] as Readable | undefined);
    this.process.on("message", async ({ piped, ...reply }: Reply) => {
      const result =
        piped === undefined
          ? reply.result
          : { ...(reply.result as object), bytes: await pages.take(piped) };
      this.#waiting.get(reply.id)?.({ ...reply, result });
    });
    void this.ended.then(() => {
      for (const [id, settle] of this.#waiting) settle({ id, failure: this.death() });
    });
  }

  call<M extends Method>(method: M, ...parameters: Parameters<Service[M]>): Result<M> {
    if (this.hasEnded) return Promise.reject(this.death());
    const id = ++this.#calls;
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, ({ result, failure }) => {
        this.#waiting.delete(id);
        if (failure) reject(new StillOpenError(failure.code, failure.message, failure));
        else resolve(result as Awaited<Result<M>>);
      });
      this.send({ id, method, parameters });
    });
  }
}
