import type { Socket } from "node:net";
import { type ErrorCode, StillOpenError } from "@stillopen/core/internal";
import { Subprocess } from "@stillopen/source-kit";
import { BUILT_FILES } from "../built-files.js";
import type { Service } from "../reader/service.js";

export type Method = keyof Service;
export type Result<M extends Method> = Promise<Awaited<ReturnType<Service[M]>>>;

export interface Request {
  readonly method: Method;
  readonly parameters: readonly unknown[];
}

export interface Reply {
  readonly result?: unknown;
  readonly failure?: { code: ErrorCode; message: string; hint: string | undefined };
}

/** What it keeps of a file lives long, and the rest not past that file, so more room for young objects gains nothing. */
const NODE_FLAGS = ["--max-semi-space-size=2"];

/** By folder: those that were started before a session needed them. */
const spares = new Map<string, ReaderProcess>();

/** Calls to the process that reads a folder. It answers them in order. */
export class ReaderProcess extends Subprocess {
  readonly #waiting: ((reply: Reply) => void)[] = [];

  private constructor(folder: string) {
    super(new URL("reader/main.js", BUILT_FILES), folder, NODE_FLAGS, { detached: false });
    this.process.on("message", (reply: Reply) => this.#waiting.shift()?.(reply));
    void this.ended.then(() => {
      for (const answer of this.#waiting.splice(0)) answer({ failure: this.death() });
    });
  }

  static for(folder: string): ReaderProcess {
    const spare = spares.get(folder);
    spares.delete(folder);
    return spare && !spare.hasEnded ? spare.#keepsAlive("ref") : new ReaderProcess(folder);
  }

  static startSpare(folder: string): ReaderProcess {
    const spare = spares.get(folder) ?? new ReaderProcess(folder).#keepsAlive("unref");
    spares.set(folder, spare);
    return spare;
  }

  async call<M extends Method>(method: M, ...parameters: Parameters<Service[M]>): Result<M> {
    if (this.hasEnded) throw this.death();
    const { result, failure } = await new Promise<Reply>((resolve) => {
      this.#waiting.push(resolve);
      this.send({ method, parameters } satisfies Request);
    });
    if (failure) throw new StillOpenError(failure.code, failure.message, failure);
    return result as Awaited<Result<M>>;
  }

  /** It may be in the middle of a long read, and all that it keeps is safe from a kill. */
  override stop(): Promise<void> {
    this.process.kill("SIGKILL");
    return this.ended;
  }

  #keepsAlive(how: "ref" | "unref"): this {
    const { process } = this;
    for (const each of [
      process,
      process.channel,
      ...(process.stdio as unknown as (Socket | null)[]),
    ])
      each?.[how]();
    return this;
  }
}
