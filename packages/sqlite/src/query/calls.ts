// Calls from this thread to a worker or a child process of ours that has SQLite in it.
import { type ErrorCode, type ErrorDetails, StillOpenError, throwIfAborted } from "@stillopen/core";
import { Subprocess } from "@stillopen/source-kit";

export interface Call {
  readonly id: number;
  readonly method: string;
  readonly parameters: readonly unknown[];
}

export interface Answer {
  readonly id: number;
  readonly result?: unknown;
  readonly failure?: {
    code: ErrorCode;
    message: string;
    hint: string | undefined;
    details: ErrorDetails;
  };
}

type Method = (...parameters: never[]) => unknown;

/** The caller's end. `Service` is the object whose methods the other end runs, one at a time. */
export class Caller<Service extends Record<keyof Service, Method>> {
  readonly #send: (call: Call) => void;
  readonly #kill: () => Promise<unknown>;
  readonly #signal: AbortSignal | undefined;
  readonly #waiting = new Map<number, Waiter>();
  #ids = 0;
  #failure: unknown;

  /** The signal ends the other end, since nothing else interrupts a statement. */
  constructor(
    send: (call: Call) => void,
    kill: () => Promise<unknown>,
    signal: AbortSignal | undefined,
  ) {
    this.#send = send;
    this.#kill = kill;
    this.#signal = signal;
    signal?.addEventListener("abort", this.#abort);
  }

  async call<Name extends keyof Service & string>(
    method: Name,
    ...parameters: Parameters<Service[Name]>
  ): Promise<ReturnType<Service[Name]>> {
    throwIfAborted(this.#signal);
    if (this.#failure) throw this.#failure;
    const id = ++this.#ids;
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve: resolve as (result: unknown) => void, reject });
      this.#send({ id, method, parameters });
    });
  }

  receive({ id, result, failure }: Answer): void {
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (failure) waiting?.reject(new StillOpenError(failure.code, failure.message, failure));
    else waiting?.resolve(result);
  }

  /** Fails the calls that are under way. */
  reject(error: unknown): void {
    for (const { reject } of this.#waiting.values()) reject(error);
    this.#waiting.clear();
  }

  /** Fails those and all later ones. */
  end(error: unknown): void {
    this.#failure ??= error;
    this.reject(this.#failure);
  }

  async close(): Promise<void> {
    this.#signal?.removeEventListener("abort", this.#abort);
    this.end(new StillOpenError("CLOSED", "This view of the database is closed."));
    await this.#kill();
  }

  readonly #abort = (): void => {
    this.end(new StillOpenError("ABORTED", "The operation was cancelled."));
    void this.#kill();
  };
}

interface Waiter {
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** Starts a child process that has a database open. A descriptor of it that closed in this process would drop the app's locks. */
export function callChild<Service extends Record<keyof Service, Method>>(
  main: URL,
  database: string,
  signal: AbortSignal | undefined,
): Caller<Service> {
  // The rows that pass through it go with each collection, so frequent small ones keep memory down.
  const child = new Subprocess(main, database, ["--max-semi-space-size=2"]);
  let calls = 0;
  const send = (call: Call): void => {
    calls++;
    child.send(call);
  };
  const stop = (): Promise<void> => {
    // One that is idle closes its connection, which lets SQLite tidy up.
    if (calls > 0) child.process.kill("SIGKILL");
    return child.stop();
  };
  const caller = new Caller<Service>(send, stop, signal);
  child.process.on("message", (answer: Answer) => {
    calls--;
    caller.receive(answer);
  });
  void child.ended.then(() => caller.end(child.death()));
  return caller;
}
