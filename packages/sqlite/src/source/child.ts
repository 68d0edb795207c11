import { type ChildProcess, fork } from "node:child_process";
import { type ErrorCode, StillOpenError } from "@stillopen/core";
import type { Service } from "../follower/service.js";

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
  readonly failure?: { code: ErrorCode; message: string; hint: string | undefined };
}

const LAST_WORDS_CHARACTERS = 2000;

/** One child process, and calls to it. It ends when this process does. */
export class Child {
  readonly ended: Promise<void>;
  hasEnded = false;
  readonly #process: ChildProcess;
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  readonly #database: string;
  #lastWords = "";
  #calls = 0;

  constructor(database: string) {
    this.#database = database;
    this.#process = fork(new URL("../follower/main.js", import.meta.url), [database], {
      // The app's loaders and debugger are not for this process. Its garbage is large buffers, which
      // a small young generation frees sooner.
      execArgv: ["--max-semi-space-size=1"],
      env: { ...process.env, NODE_OPTIONS: "" },
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
      // Out of the terminal's reach: suspended there, it could be holding the write lock.
      detached: true,
    });
    this.#process.stderr?.on("data", (text) => this.#note(String(text)));
    this.#process.on("message", (reply: Reply) => this.#waiting.get(reply.id)?.(reply));
    this.ended = new Promise<void>((resolve) => {
      this.#process.on("exit", () => resolve());
      this.#process.on("error", ({ message }) => {
        this.#note(message);
        if (this.#process.pid === undefined) resolve();
      });
    }).then(() => {
      this.hasEnded = true;
      for (const [id, settle] of this.#waiting) settle(this.#death(id));
    });
  }

  call<M extends Method>(method: M, ...parameters: Parameters<Service[M]>): Result<M> {
    const id = ++this.#calls;
    return new Promise((resolve, reject) => {
      const settle = ({ result, failure }: Reply): void => {
        this.#waiting.delete(id);
        if (failure) reject(new StillOpenError(failure.code, failure.message, failure));
        else resolve(result as Awaited<Result<M>>);
      };
      this.#waiting.set(id, settle);
      if (this.hasEnded) settle(this.#death(id));
      // If it cannot be sent, the child is ending, and that settles the call.
      else if (this.#process.connected) this.#process.send({ id, method, parameters }, () => {});
    });
  }

  stop(): Promise<void> {
    if (this.#process.connected) this.#process.disconnect();
    return this.ended;
  }

  #note(text: string): void {
    this.#lastWords = (this.#lastWords + text).slice(-LAST_WORDS_CHARACTERS);
  }

  #death(id: number): Reply {
    const how = this.#process.signalCode ?? `exit code ${this.#process.exitCode}`;
    const message = `The process that reads ${this.#database} ended (${how}). ${this.#lastWords}`;
    const hint =
      "Try again. If it goes on, check that better-sqlite3 loads in this version of Node.";
    return { id, failure: { code: "STORAGE_FAILED", message: message.trim(), hint } };
  }
}
