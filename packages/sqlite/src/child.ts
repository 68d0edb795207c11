import { statSync } from "node:fs";
import type { Readable } from "node:stream";
import { type ErrorCode, StillOpenError } from "@stillopen/core/internal";
import { openFileLimit } from "@stillopen/objects/internal";
import { PipeReceiver, Subprocess } from "@stillopen/source-kit";
import { visible } from "@stillopen/source-kit/files";
import { BUILT_FILES } from "./built-files.js";
import type { Opening, Service } from "./follower/service.js";
import { PAGE_PIPE } from "./page-pipe.js";

export type Method = Exclude<keyof Service, "close">;
export type Result<M extends Method> = Promise<Awaited<ReturnType<Service[M]>>>;

export interface Request {
  readonly id: number;
  readonly follower: number;
  readonly path: string;
  readonly method: keyof Service;
  readonly parameters: readonly unknown[];
}

export interface Reply {
  readonly id?: number;
  /** In place of an answer: this follower has let go of its database. */
  readonly ended?: number;
  /** In place of an answer: this follower may have new commits. */
  readonly news?: number;
  readonly result?: unknown;
  /** The length of the result's `bytes`, which come through the page pipe. */
  readonly piped?: number;
  readonly failure?: { code: ErrorCode; message: string; hint: string | undefined };
}

interface Member {
  /** The device and inode of its database. */
  readonly file: string;
  end(): void;
  onNews(): void;
}

/** What a process keeps open for each database, and beside those. Past the limit, another process starts. */
const FILES = { each: 12, spare: 64 };

const NODE_FLAGS = [
  // The pages that it has read go with each collection, so frequent small ones keep memory down.
  "--max-semi-space-size=2",
  // Several threads that compile or collect at once would take the app's processor too.
  "--v8-pool-size=1",
];

/** The processes that may take more followers. */
const shared = new Set<FollowerProcess>();

/** A process of followers. It ends with the last of them, or when this process does. */
class FollowerProcess extends Subprocess {
  readonly members = new Map<number, Member>();
  readonly waiting = new Map<number, (reply: Reply) => void>();
  #ids = 0;

  constructor(database: string) {
    super(new URL("follower/main.js", BUILT_FILES), database, NODE_FLAGS);
    const pages = new PipeReceiver(this.process.stdio?.[PAGE_PIPE] as Readable | undefined);
    this.process.on("message", async ({ piped, ended, news, id = 0, ...reply }: Reply) => {
      if (ended !== undefined) return this.#remove(ended);
      if (news !== undefined) return this.members.get(news)?.onNews();
      const result =
        piped === undefined
          ? reply.result
          : { ...(reply.result as object), bytes: await pages.take(piped) };
      this.waiting.get(id)?.({ ...reply, result });
    });
    void this.ended.then(() => {
      shared.delete(this);
      for (const member of this.members.values()) member.end();
    });
  }

  /** Closing a file drops the locks of the process's connections to it, so each has a file only once. */
  static for(path: string, file: string, isShared: boolean): FollowerProcess {
    const takesIt = ({ members }: FollowerProcess): boolean =>
      (members.size + 1) * FILES.each + FILES.spare <= openFileLimit() &&
      [...members.values()].every((member) => member.file !== file);
    const found = (isShared && [...shared].find(takesIt)) || new FollowerProcess(path);
    if (isShared) shared.add(found);
    return found;
  }

  nextId(): number {
    return ++this.#ids;
  }

  #remove(follower: number): void {
    if (this.members.size === 1) {
      shared.delete(this);
      void this.stop();
      return;
    }
    this.members.get(follower)?.end();
    this.members.delete(follower);
  }
}

/** The follower of one database, and calls to it. All of this process's share one child process. */
export class Child {
  readonly ended: Promise<void>;
  hasEnded = false;
  readonly #path: string;
  readonly #process: FollowerProcess;
  readonly #follower: number;
  readonly #calls = new Set<number>();

  /** One that is to lock its database has a process to itself, where no other has the file open. */
  constructor(path: string, how: Opening["how"] = "follow", onNews: () => void = () => {}) {
    const stats = visible(() => statSync(path, { bigint: true }));
    const file = `${stats?.dev} ${stats?.ino}`;
    this.#path = path;
    this.#process = FollowerProcess.for(path, file, how !== "lock");
    this.#follower = this.#process.nextId();
    this.ended = new Promise((resolve) => {
      const end = (): void => {
        this.hasEnded = true;
        for (const id of this.#calls) this.#process.waiting.get(id)?.({ failure: this.#death() });
        resolve();
      };
      this.#process.members.set(this.#follower, { file, end, onNews });
    });
  }

  call<M extends Method>(method: M, ...parameters: Parameters<Service[M]>): Result<M> {
    if (this.hasEnded) return Promise.reject(this.#death());
    const id = this.#process.nextId();
    this.#calls.add(id);
    return new Promise((resolve, reject) => {
      this.#process.waiting.set(id, ({ result, failure }) => {
        this.#process.waiting.delete(id);
        this.#calls.delete(id);
        if (failure) reject(new StillOpenError(failure.code, failure.message, failure));
        else resolve(result as Awaited<Result<M>>);
      });
      this.#send(id, method, parameters);
    });
  }

  stop(): Promise<void> {
    if (!this.hasEnded) this.#send(0, "close", []);
    return this.ended;
  }

  #send(id: number, method: keyof Service, parameters: readonly unknown[]): void {
    const request: Request = { id, follower: this.#follower, path: this.#path, method, parameters };
    this.#process.send(request);
  }

  #death(): StillOpenError {
    if (this.#process.hasEnded) return this.#process.death(this.#path);
    return new StillOpenError("STORAGE_FAILED", `The follower of ${this.#path} let go of it.`, {
      hint: "Try again.",
    });
  }
}
