import { type ChildProcess, spawn } from "node:child_process";

/** It answers each line with one digit, and ends when we do. */
const SCRIPT = 'while read -r _; do if sync -f "$0"; then printf 1; else printf 0; fi; done';

/**
 * Syncs the file system that a folder is on. Node has no syncfs, and Linux's sync command does. One shell
 * runs it each time, since every fork of this process would cost a fault for each page of its buffers.
 */
export class FileSystemSync implements Disposable {
  readonly #folder: string;
  readonly #waiting: (() => void)[] = [];
  #shell: ChildProcess | undefined;
  /** The kernel tells of a lost write only once, so a later success proves nothing. */
  #hasFailed = process.platform !== "linux";

  constructor(folder: string) {
    this.#folder = folder;
  }

  get isBusy(): boolean {
    return this.#waiting.length > 0;
  }

  /** False if this sync or an earlier one has failed, or there is no such command. */
  async run(): Promise<boolean> {
    if (this.#hasFailed) return false;
    this.#shell ??= this.#start();
    this.#shell.stdin?.write("\n");
    await new Promise<void>((resolve) => this.#waiting.push(resolve));
    return !this.#hasFailed;
  }

  [Symbol.dispose](): void {
    this.#shell?.stdin?.end();
  }

  #start(): ChildProcess {
    const shell = spawn("/bin/sh", ["-c", SCRIPT, this.#folder], {
      stdio: ["pipe", "pipe", "ignore"],
    });
    const fail = (): void => {
      this.#hasFailed = true;
      for (const resolve of this.#waiting.splice(0)) resolve();
    };
    shell.on("error", fail).on("close", fail);
    shell.stdin?.on("error", fail);
    shell.stdout?.on("data", (answers: Buffer) => {
      if (answers.includes("0")) fail();
      for (const resolve of this.#waiting.splice(0, answers.length)) resolve();
    });
    return shell;
  }
}

export async function syncFileSystem(folder: string): Promise<boolean> {
  using fileSystem = new FileSystemSync(folder);
  return await fileSystem.run();
}
