import { type ChildProcess, fork, type Serializable } from "node:child_process";
import { StillOpenError } from "@stillopen/core/internal";

const LAST_WORDS_CHARACTERS = 2000;

/** A child process that is given a database's path, for work that this process must not do itself. */
export class Subprocess {
  readonly process: ChildProcess;
  readonly ended: Promise<void>;
  hasEnded = false;
  readonly #database: string;
  #lastWords = "";

  /** Besides its messages, it can send bytes in bulk through its descriptor 4. */
  constructor(
    main: URL,
    database: string,
    nodeFlags: readonly string[] = [],
    { detached = true } = {},
  ) {
    this.#database = database;
    this.process = fork(main, [database], {
      // The app's loaders and debugger are not for this process.
      execArgv: [...nodeFlags],
      // It opens no connection, and loading certificates would double the time that Node takes to start.
      env: { ...process.env, NODE_OPTIONS: "", NODE_EXTRA_CA_CERTS: undefined },
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc", "pipe"],
      // Out of the terminal's reach: suspended there, it could be holding a lock that an app needs.
      detached,
    });
    this.process.stderr?.on("data", (text) => this.#note(String(text)));
    this.ended = new Promise<void>((resolve) => {
      this.process.on("exit", () => resolve());
      this.process.on("error", ({ message }) => {
        this.#note(message);
        if (this.process.pid === undefined) resolve();
      });
    }).then(() => {
      this.hasEnded = true;
    });
  }

  /** If it cannot be sent, the process is ending. */
  send(message: Serializable): void {
    if (this.process.connected) this.process.send(message, () => {});
  }

  /** For a process that ends when its channel closes, as that also does when this process dies. */
  stop(): Promise<void> {
    if (this.process.connected) this.process.disconnect();
    return this.ended;
  }

  /** For whoever was waiting for it when it ended. */
  death(database: string = this.#database): StillOpenError {
    const how = this.process.signalCode ?? `exit code ${this.process.exitCode}`;
    const message = `The process that reads ${database} ended (${how}). ${this.#lastWords}`;
    return new StillOpenError("STORAGE_FAILED", message.trim(), {
      hint: "Try again. If it goes on, check that the database's addon loads in this version of Node.",
      details: { wasKilled: how === "SIGKILL" || how === "SIGTERM" },
    });
  }

  #note(text: string): void {
    this.#lastWords = (this.#lastWords + text).slice(-LAST_WORDS_CHARACTERS);
  }
}
