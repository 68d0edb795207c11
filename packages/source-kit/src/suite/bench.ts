import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import {
  type BackupOptions,
  type BackupResult,
  backup,
  openRepository,
  type Repository,
  type Restored,
  type RestoreOptions,
  restore,
} from "@stillopen/backup";
import {
  type ErrorCode,
  isStillOpenError,
  messageOf,
  type RestoreTarget,
  type SessionPurpose,
  type SourceSession,
} from "@stillopen/core/internal";
import { type Scope, seededBytes } from "@stillopen/driver-kit/internal";
import { local } from "@stillopen/driver-local";
import type { KeyAndChange } from "../snapshot/engine.js";
import type { App, Subject } from "./subject.js";

/** The suite's own record of a database: values by their keys in hex. */
export type Contents = ReadonlyMap<string, Uint8Array>;

export type Cases = Readonly<Record<string, (bench: Bench) => Promise<void>>>;

const hex = (bytes: Uint8Array): string => Buffer.from(bytes).toString("hex");

export const keyOf = (number: number): Buffer =>
  Buffer.from(`key-${String(number).padStart(6, "0")}`);

/** One case's folder, with a repository in it. All that it opens is closed when the case ends. */
export class Bench {
  readonly subject: Subject;
  readonly repository: Repository;
  readonly defer: Scope<unknown>["defer"];
  readonly #folder: string;
  #places = 0;

  private constructor(
    subject: Subject,
    folder: string,
    repository: Repository,
    { defer }: Scope<string>,
  ) {
    this.subject = subject;
    this.repository = repository;
    this.defer = defer;
    this.#folder = folder;
  }

  static async in(scope: Scope<string>, subject: Subject): Promise<Bench> {
    const folder = await scope.open();
    const repository = await openRepository(local(join(folder, "repository")), {
      encryption: false,
    });
    return new Bench(subject, folder, repository, scope);
  }

  newPath(): string {
    const folder = join(this.#folder, `place-${this.#places++}`);
    mkdirSync(folder);
    return join(folder, "data");
  }

  /** `contents` is what the database at the path is known to have. */
  async open(path: string = this.newPath(), contents: Contents = new Map()): Promise<Running> {
    const app = await this.subject.open(path);
    return new Running(this, path, app, contents);
  }

  /** A database with a few records, and its first backup. */
  async backedUp(options?: BackupOptions): Promise<Running> {
    const running = await this.open();
    await running.change(0, 20);
    await running.backUp(options);
    return running;
  }

  async target(path: string): Promise<RestoreTarget> {
    const target: RestoreTarget & { close?(): unknown } = await this.subject.target(path);
    this.defer(() => target.close?.());
    return target;
  }

  /** Restores, and has the app read the result. */
  async expectRestore(
    contents: Contents,
    point: Pick<RestoreOptions, "backup" | "position" | "at" | "replace"> = {},
    path: string = this.newPath(),
  ): Promise<Restored> {
    const restored = await restore(this.repository, await this.target(path), point);
    await this.expectAt(path, contents);
    return restored;
  }

  async expectAt(path: string, contents: Contents): Promise<void> {
    const running = await this.open(path);
    const found = [...(await running.app.read())];
    await running.close();
    for (const [key, value] of found) {
      const [name, expected] = [hex(key).slice(0, 40), contents.get(hex(key))];
      assert.ok(expected, `The database has the key ${name}, which it should lack.`);
      assert.ok(Buffer.compare(value, expected) === 0, `The value of the key ${name} differs.`);
    }
    assert.equal(
      new Set(found.map(([key]) => hex(key))).size,
      contents.size,
      "Records are missing.",
    );
  }
}

/** An app, and the record of all that it was told to write. */
export class Running {
  readonly path: string;
  readonly app: App;
  /** Each write makes a new one, so an earlier one can be kept. */
  contents: Contents;
  readonly close: () => Promise<void>;
  readonly #bench: Bench;
  #writes = 0;

  constructor(bench: Bench, path: string, app: App, contents: Contents) {
    this.path = path;
    this.app = app;
    this.contents = contents;
    this.close = bench.defer(() => app.close());
    this.#bench = bench;
  }

  async write(changes: readonly KeyAndChange[]): Promise<void> {
    await this.app.write(changes);
    const contents = new Map(this.contents);
    for (const [key, value] of changes) {
      if (value) contents.set(hex(key), value);
      else contents.delete(hex(key));
    }
    this.contents = contents;
  }

  /** Gives new values to a stretch of numbered keys, and deletes the key before it. */
  change(first: number, count: number, valueBytes = 100): Promise<void> {
    const seed = `${this.path}/${this.contents.size}/${this.#writes++}`;
    const puts = Array.from(
      { length: count },
      (_, index): KeyAndChange => [
        keyOf(first + index),
        seededBytes(`${seed}/${index}`, valueBytes),
      ],
    );
    return this.write(first > 0 ? [[keyOf(first - 1), undefined], ...puts] : puts);
  }

  backUp(options?: BackupOptions): Promise<BackupResult> {
    return backup(this.app.source, this.#bench.repository, options);
  }

  async restart(): Promise<Running> {
    await this.close();
    return this.#bench.open(this.path, this.contents);
  }

  async inSession<T>(
    purpose: SessionPurpose,
    work: (session: SourceSession) => T | Promise<T>,
  ): Promise<T> {
    const session = await this.app.source.openSession(purpose);
    const close = this.#bench.defer(() => session.close());
    const result = await work(session);
    await close();
    return result;
  }
}

export async function expectRefusal(
  what: string,
  call: Promise<unknown>,
  ...codes: ErrorCode[]
): Promise<void> {
  const expected = `${what} should fail with ${codes.join(" or ")}`;
  await call.then(
    () => assert.fail(`${expected}, and did not.`),
    (error) =>
      assert.ok(isStillOpenError(error, ...codes), `${expected}, and said: ${messageOf(error)}`),
  );
}
