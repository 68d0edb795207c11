import {
  checkOptions,
  type Driver,
  damaged,
  type ErrorCode,
  flagSchema,
  havingMethods,
  inOrder,
  isDriver,
  refusePromise,
  StillOpenError,
  signalSchema,
} from "@stillopen/core/internal";
import {
  type CodecName,
  type Compressor,
  checkEncryptionOptions,
  type EncryptionOptions,
  encryptionEntries,
  HOLDS,
  Keyring,
  makeKey,
  type NewKey,
  Objects,
  type RetryOptions,
  requireEncryptionChoice,
  retrySchema,
  Vault,
  whatIsAt,
} from "@stillopen/objects/internal";
import * as v from "valibot";
import { lockOfNextKey } from "../locks/keys.js";
import { Locks } from "../locks/locks.js";
import { asOfEntries } from "../options/bucket.js";
import type { OptionsOf } from "../options/option.js";
import { asOfTime, driverAsOf, readOnlyAsOf } from "./as-of.js";
import { KEYS, MANIFESTS } from "./manifest.js";
import { withOlderVersions } from "./older-versions.js";
import type { Holdings } from "./place.js";
import { checkSourceName, Placement, type Wanted } from "./placement.js";
import { readHistory } from "./read-history.js";
import { SpareRoom } from "./spare-room.js";

export interface RepositoryOptions extends EncryptionOptions, OptionsOf<typeof asOfEntries> {
  readonly retry?: RetryOptions | undefined;
  /**
   * The default is zstd where Node has it, which is from 22.15 on, and otherwise LZ4. "lz4" is quicker and
   * stores more bytes. An object is an LZ4 encoder of your own. Every block is decompressed and compared
   * before it is stored.
   */
  readonly compressor?: "lz4" | Compressor | undefined;
  /** Leaves every check to the first call that needs the repository, so that an app can start in an outage. */
  readonly lazy?: boolean | undefined;
  /** Cancels the opening only. */
  readonly signal?: AbortSignal | undefined;
}

const KEY_FOLDER = { prefix: KEYS, format: 2 };

const repositoryEntries = {
  ...encryptionEntries,
  retry: retrySchema,
  compressor: v.optional(
    v.union(
      [v.literal("lz4"), havingMethods("an object with compress()", "compress")],
      'expected "lz4", or an object with compress()',
    ),
  ),
  ...asOfEntries,
  lazy: flagSchema,
  signal: signalSchema,
};

/** A repository that exists, for the length of one call. */
export interface Access extends Holdings {
  /** There are several if two hosts created it at once. */
  readonly ids: readonly string[];
  readonly locks: Locks;
  /** Log objects that need no download, by name. */
  readonly sealedLog?: ReadonlyMap<string, Buffer> | undefined;
  /** Throws if the key that seals new objects is no longer stored: nobody could read them. */
  confirmKey(): Promise<void>;
}

/** Where backups and archived log live. It need not exist yet: the first backup creates it. */
export class Repository implements AsyncDisposable {
  /** Safe to print. */
  readonly location: string;
  /** The time that it is read as of, if it was opened so. */
  readonly asOf: number | undefined;
  /** @internal */
  readonly locks: Locks;
  /** @internal */
  readonly spareRoom: SpareRoom;
  /** @internal The whole repository, which is this one unless it is a handle for one source. */
  readonly whole: Repository;
  /** @internal Set for a handle for one source. */
  readonly placement: Placement | undefined;
  readonly #driver: Driver;
  /** So that many sources derive or create the key only once. */
  readonly #inOrder = inOrder();
  readonly #objects: Objects;
  readonly #compressor: CodecName | Compressor;
  #options: RepositoryOptions;
  #keyring: Keyring | undefined;
  #creating: Promise<Keyring> | undefined;
  #wasAbsent = false;
  #newKey: Promise<NewKey> | undefined;
  #closed = false;

  /** @internal */
  constructor(
    driver: Driver,
    options: RepositoryOptions,
    of?: { whole: Repository; placement: Placement },
  ) {
    this.location = driver.location;
    this.whole = of?.whole ?? this;
    this.placement = of?.placement;
    this.#driver = driver;
    const asOf = of
      ? of.whole.asOf
      : options.asOf === undefined
        ? undefined
        : asOfTime(options.asOf);
    this.asOf = asOf;
    this.locks =
      of?.whole.locks ?? new Locks(asOf === undefined ? driver : driverAsOf(driver, asOf));
    this.spareRoom = of?.whole.spareRoom ?? new SpareRoom(this.locks.driver);
    this.#objects = new Objects(this.spareRoom.driver, options.retry).writingWith({
      uncontested: true,
    });
    this.#compressor = options.compressor ?? "best";
    this.#options = options;
  }

  /** False only if listings succeed and show no repository. */
  async exists(options: { readonly signal?: AbortSignal | undefined } = {}): Promise<boolean> {
    checkOptions("exists", { signal: signalSchema }, options);
    return (await this.find(options.signal)) !== undefined;
  }

  /** The part that belongs to the source of this name. Every call that takes a repository takes it too. */
  source(name: string): Repository {
    checkSourceName(name);
    return this.handleFor({ name });
  }

  /** @internal */
  handleFor(wanted: Wanted): Repository {
    const { whole } = this;
    return new Repository(this.#driver, whole.#options, {
      whole,
      placement: new Placement(wanted),
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#keyring = undefined;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal Undefined only if listings succeed and show no repository. */
  async find(signal: AbortSignal | undefined): Promise<Access | undefined> {
    if (this.#closed)
      throw new StillOpenError("CLOSED", `The repository at ${this.location} is closed.`);
    const { whole, placement } = this;
    if (placement) {
      const find = (): Promise<Access | undefined> => whole.find(signal);
      const top = await (whole.#keyring ? find() : whole.#inOrder(find));
      return top && placement.accessFrom(top);
    }
    const objects = this.#objects.withSignal(signal);
    // The location may have been emptied since this handle last looked.
    if (this.#keyring && !(await this.#keyring.isStored(objects))) this.#keyring = undefined;
    if (!this.#keyring) {
      // A key comes before any backup, so look in the other order.
      const used = await objects.holdsAnything(MANIFESTS);
      this.#keyring = await this.explaining(signal, async () => {
        const keyring = await Keyring.open(objects, KEY_FOLDER, this.#options);
        if (keyring || !used) return keyring;
        throw (await whatIsAt(objects)) === "other"
          ? inOtherUse(this.location)
          : lostKey(this.location);
      });
    }
    this.#wasAbsent = !this.#keyring;
    return this.#keyring && this.#access(this.#keyring, objects);
  }

  /** @internal */
  async require(signal: AbortSignal | undefined): Promise<Access> {
    const access = await this.find(signal);
    if (access) return access;
    await this.checkNoStore("REPOSITORY_NOT_FOUND", signal);
    const when = this.asOf === undefined ? "is" : "was then";
    const absent = new StillOpenError(
      "REPOSITORY_NOT_FOUND",
      `There ${when} no repository at ${this.location}.`,
      {
        hint: "Check the location. The first backup creates a repository.",
      },
    );
    throw await withOlderVersions(this.objectsWith(signal), absent);
  }

  /** @internal Runs a read. If it finds the repository empty or damaged, its error tells of older versions. */
  async explaining<T>(signal: AbortSignal | undefined, read: () => Promise<T>): Promise<T> {
    try {
      return await read();
    } catch (error) {
      throw await withOlderVersions(this.objectsWith(signal), error);
    }
  }

  /** @internal */
  checkWritable(): void {
    if (this.asOf !== undefined) throw readOnlyAsOf(this.location, this.asOf);
  }

  /** @internal */
  async changePassphrase(passphrase: string, signal: AbortSignal | undefined): Promise<void> {
    if (this.placement) return this.whole.changePassphrase(passphrase, signal);
    await this.require(signal);
    const objects = this.#objects.withSignal(signal);
    const isEncrypted = this.#keyring?.current.secret !== undefined;
    const lockUntil = isEncrypted ? await lockOfNextKey(objects) : 0;
    await this.#keyring?.changePassphrase(objects.writingWith({ lockUntil }), passphrase);
    this.#options = { ...this.#options, passphrase };
  }

  /** @internal For what needs no key. */
  objectsWith(signal: AbortSignal | undefined): Objects {
    return this.#objects.withSignal(signal);
  }

  /** @internal Up to so many names of whatever is at the location. */
  async someNames(limit: number, signal: AbortSignal | undefined): Promise<string[]> {
    const ofSource = this.placement && (await this.find(signal))?.vault.objects;
    return (await (ofSource ?? this.objectsWith(signal)).list("", limit)).map(({ name }) => name);
  }

  /** @internal Throws unless a repository could be created here. */
  async checkCreatable(signal: AbortSignal | undefined): Promise<void> {
    await this.checkNoStore("NOT_EMPTY", signal);
    requireEncryptionChoice(this.location, this.#options);
  }

  /** @internal A store where a repository is meant shows that two locations were swapped. */
  async checkNoStore(code: ErrorCode, signal: AbortSignal | undefined): Promise<void> {
    const contents = await whatIsAt(this.#objects.withSignal(signal));
    if (contents !== "store" && contents !== "logs") return;
    throw new StillOpenError(code, `${this.location} ${HOLDS[contents]}, not a repository.`, {
      hint: "Check the order of the locations: a backup goes from a store to a repository, and a restore from a repository to a target.",
    });
  }

  /** @internal Where `create` is likely to follow, begins its slow part. Nothing is written. */
  expectCreation(): void {
    if (this.placement) this.whole.expectCreation();
    if (!this.#wasAbsent || this.#keyring) return;
    this.#newKey ??= makeKey(this.#options);
    // Its failure is thrown when it is waited for.
    this.#newKey.catch(() => {});
  }

  /** @internal */
  async create(signal: AbortSignal | undefined): Promise<Access> {
    const { whole, placement } = this;
    if (placement) return placement.accessFrom(await whole.#inOrder(() => whole.create(signal)));
    const objects = this.#objects.withSignal(signal);
    if (this.#keyring) return this.#access(this.#keyring, objects);
    this.#creating ??= Keyring.create(objects, KEY_FOLDER, this.#options, {
      made: this.#newKey,
    }).finally(() => {
      this.#creating = this.#newKey = undefined;
    });
    this.#keyring ??= await this.#creating;
    return this.#access(this.#keyring, objects);
  }

  #access(keyring: Keyring, objects: Objects): Access {
    const vault = new Vault(objects, keyring, this.#compressor);
    const confirmKey = async (): Promise<void> => {
      if (await keyring.isStored(objects)) return;
      throw lostKey(this.location, "If it was emptied on purpose, back up again.");
    };
    return {
      vault,
      top: vault,
      ids: keyring.ids,
      locks: this.locks,
      history: (scope) => readHistory(vault, scope),
      confirmKey,
    };
  }
}

function inOtherUse(location: string): StillOpenError {
  return new StillOpenError(
    "NOT_EMPTY",
    `${location} is no repository: its ${MANIFESTS} holds other files.`,
    {
      hint: "Give a repository a folder or prefix of its own.",
    },
  );
}

function lostKey(location: string, hint?: string): StillOpenError {
  return damaged(`The repository at ${location} has lost its key, in ${KEYS}.`, { hint });
}

/** Checks the credentials, and the passphrase if the repository exists. It creates nothing. */
export async function openRepository(
  location: Driver,
  options: RepositoryOptions = {},
): Promise<Repository> {
  if (!isDriver(location)) {
    throw new StillOpenError("INVALID_ARGUMENT", "A repository's location is a driver.", {
      hint: 'Pass local("./folder"), s3("s3://bucket/prefix") or azure("az://container/prefix").',
    });
  }
  checkOptions("openRepository", repositoryEntries, options);
  checkEncryptionOptions(options);
  const repository = new Repository(location, options);
  if (!options.lazy) await repository.find(options.signal);
  return repository;
}

/** For the command line: as `Repository.explaining`, for an error that has been caught. */
export function explainedBy(
  repository: Repository,
  error: unknown,
  signal: AbortSignal,
): Promise<unknown> {
  return withOlderVersions(repository.objectsWith(signal), error);
}

export function checkRepository(repository: unknown): void {
  if (repository instanceof Repository) return;
  refusePromise("The repository", repository);
  throw new StillOpenError("INVALID_ARGUMENT", "That is not a repository.", {
    hint: "Pass what openRepository() resolved to, and check the order of the arguments.",
  });
}
