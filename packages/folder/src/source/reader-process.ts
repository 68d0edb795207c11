import type { Readable } from "node:stream";
import { type ErrorCode, StillOpenError } from "@stillopen/core";
import { PipeReceiver, Subprocess } from "@stillopen/source-kit";
import type { Service } from "../reader/service.js";

export type Method = keyof Service;
export type Result<M extends Method> = Promise<Awaited<ReturnType<Service[M]>>>;

export interface Request {
  readonly method: Method;
  readonly parameters: readonly unknown[];
}

export interface Reply {
  readonly result?: unknown;
  /** The length of the result's `bytes`, which come through the pipe. */
  readonly piped?: number;
  readonly failure?: { code: ErrorCode; message: string; hint: string | undefined };
}

/** Calls to the process that reads a folder. It answers them in order. */
export class ReaderProcess extends Subprocess {
  readonly #waiting: ((reply: Reply) => void)[] = [];
  readonly #pipe: PipeReceiver;

  constructor(folder: string) {
    super(new URL("../reader/main.js", import.meta.url), folder);
    this.#pipe = new PipeReceiver(this.process.stdio?.[4] as Readable | undefined);
    this.process.on("message", (reply: Reply) => this.#waiting.shift()?.(reply));
    void this.ended.then(() => {
      for (const answer of this.#waiting.splice(0)) answer({ failure: this.death() });
    });
  }

  async call<M extends Method>(method: M, ...parameters: Parameters<Service[M]>): Result<M> {
    if (this.hasEnded) throw this.death();
    const { result, piped, failure } = await new Promise<Reply>((resolve) => {
      this.#waiting.push(resolve);
      this.send({ method, parameters } satisfies Request);
    });
    if (failure) throw new StillOpenError(failure.code, failure.message, failure);
    // They were written before the reply was, so they come even if the process has ended since.
    const whole =
      piped === undefined ? result : { ...Object(result), bytes: await this.#pipe.take(piped) };
    return whole as Awaited<Result<M>>;
  }

  /** It may be in the middle of a long read, and all that it keeps is safe from a kill. */
  override stop(): Promise<void> {
    this.process.kill("SIGKILL");
    return this.ended;
  }
}
