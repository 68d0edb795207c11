import { damaged, type State, type StillOpenError, throwIfAborted } from "@stillopen/core";
import { Subprocess } from "@stillopen/source-kit";
import { BUILT_FILES } from "../built-files.js";

export interface Findings {
  /** What is wrong with the file's structure. */
  readonly broken?: string | undefined;
  /** What else our SQLite objects to. The app's, with its own functions and version, may not. */
  readonly doubt?: string | undefined;
}

export interface Verdict extends Findings {
  /** The check could not be made. */
  readonly failure?: { readonly code: string; readonly message: string };
}

/** Has SQLite check a file that nobody else uses. That can take minutes, and only a kill ends it. */
export class Checker {
  /** From then on it needs the path no more, unless the file is in WAL mode. */
  readonly opened: Promise<unknown>;
  readonly #child: Subprocess;
  readonly #signal: AbortSignal | undefined;
  readonly #kill = (): boolean => this.#child.process.kill("SIGKILL");

  constructor(path: string, signal: AbortSignal | undefined) {
    throwIfAborted(signal);
    this.#child = new Subprocess(new URL("restore/checker-main.js", BUILT_FILES), path);
    this.#signal = signal;
    signal?.addEventListener("abort", this.#kill);
    this.opened = this.#message();
  }

  async check(): Promise<Findings> {
    await this.opened;
    this.#child.send("check");
    const { failure, ...findings } = (await this.#message()) as Verdict;
    if (failure) throw Object.assign(new Error(failure.message), failure);
    return findings;
  }

  stop(): Promise<void> {
    this.#signal?.removeEventListener("abort", this.#kill);
    this.#kill();
    return this.#child.ended;
  }

  #message(): Promise<unknown> {
    const child = this.#child;
    return Promise.race([
      new Promise((resolve) => child.process.once("message", resolve)),
      child.ended.then(() => {
        throwIfAborted(this.#signal);
        throw child.death();
      }),
    ]);
  }
}

export function unsound({ point }: State, problem: string, hint: string): StillOpenError {
  return damaged(
    `At position ${point.position} the source itself did not pass integrity_check: ${JSON.stringify(problem)}.`,
    { hint },
  );
}
