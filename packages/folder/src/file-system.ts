import { type ChildProcess, spawn } from "node:child_process";
import { StillOpenError } from "@stillopen/core";

/** It answers each line with 1 if all is on disk, 2 if a write was lost, or 0 if it cannot tell. It ends when we do. */
const SCRIPT = `while read -r _; do
  if said=$(LC_ALL=C sync -f "$0" 2>&1); then printf 1; else case $said in
    *"Input/output error" | *"I/O error" | *"No space left on device" | *[Qq]"uota exceeded") printf 2 ;;
    *) printf 0 ;;
  esac; fi
done`;

/**
 * Syncs the file system that a folder is on. Node has no syncfs, and Linux's sync command does. One shell
 * runs it each time, since every fork of this process would cost a fault for each page of its buffers.
 */
export class FileSystemSync implements Disposable {
  readonly #folder: string;
  readonly #waiting: (() => void)[] = [];
  #shell: ChildProcess | undefined;
  #last: Promise<void> | undefined;
  #hasLostWrite = false;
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
    this.#last = new Promise<void>((resolve) => this.#waiting.push(resolve));
    await this.#last;
    return !this.#hasFailed;
  }

  /**
   * Waits for the syncs that are under way, and throws if any has told of a lost write. A sync of each file
   * cannot make up for that: the kernel forgets a file's failure once it drops the file from its cache.
   */
  async checkNothingLost(): Promise<void> {
    await this.#last;
    if (!this.#hasLostWrite) return;
    throw new StillOpenError(
      "STORAGE_FAILED",
      `The file system of ${this.#folder} has failed to write some data to its disk.`,
      { hint: "Check the disk and its free space, and restore again." },
    );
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
      this.#hasLostWrite ||= answers.includes("2");
      if (this.#hasLostWrite || answers.includes("0")) fail();
      for (const resolve of this.#waiting.splice(0, answers.length)) resolve();
    });
    return shell;
  }
}

export async function syncFileSystem(folder: string): Promise<boolean> {
  using fileSystem = new FileSystemSync(folder);
  return await fileSystem.run();
}
