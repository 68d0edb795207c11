import { randomBytes } from "node:crypto";
import { checkFormat, idSchema, isStillOpenError, StillOpenError } from "@stillopen/core/internal";
import * as v from "valibot";
import type { Objects } from "../objects.js";
import { randomId } from "../random-id.js";
import type { Key } from "./cipher.js";
import {
  canonical,
  type EncryptionOptions,
  requireEncryptionChoice,
} from "./encryption-options.js";
import { type KeyFile, keyFileSchema, unwrapKey, wrapKey } from "./key-wrap.js";
import { damagedObject, FORMAT_VERSION } from "./sealed-object.js";
import { type Keys, PLAIN, Vault } from "./vault.js";

/** Where a location keeps its keys, and the format that it is written in. */
export interface KeyFolder {
  readonly prefix: string;
  readonly format: number;
}

export interface NewKey {
  readonly key: Key;
  readonly wrapped: KeyFile;
}

/** Wrapping takes a third of a second on another thread, so it pays to begin before the key is needed. */
export async function makeKey({ passphrase }: EncryptionOptions): Promise<NewKey> {
  const key = { id: randomId(), secret: passphrase === undefined ? undefined : randomBytes(32) };
  return { key, wrapped: await wrapKey(key, passphrase) };
}

/**
 * The master keys in one folder of a location. There is usually one; there are more if two hosts
 * created the location at once, and then each object says which it needs.
 */
export class Keyring implements Keys {
  readonly current: Key;
  /** The ids of all keys, which also identify the location. */
  readonly ids: readonly string[];
  readonly format: number;
  readonly #objects: Objects;
  readonly #folder: KeyFolder;
  #options: EncryptionOptions;
  #isDeclared: boolean;
  readonly #found = new Map<string, Key>();

  private constructor(
    objects: Objects,
    folder: KeyFolder,
    options: EncryptionOptions,
    current: Key,
    stored: StoredKeys,
  ) {
    this.#objects = objects.withSignal(undefined);
    this.#folder = folder;
    this.#options = options;
    this.current = current;
    this.ids = [...new Set(stored.files.map(({ key }) => key))];
    this.format = folder.format;
    this.#isDeclared = stored.format >= folder.format;
    this.#found.set(current.id, current);
  }

  /** Undefined if the folder has no key. */
  static async open(
    objects: Objects,
    folder: KeyFolder,
    options: EncryptionOptions,
  ): Promise<Keyring | undefined> {
    const stored = await readKeys(objects, folder);
    if (stored.files.length === 0) return undefined;
    const current = await unlock(objects.driver.location, stored.files, options).catch((error) => {
      // The damaged one may be the very key that this passphrase is for.
      throw isStillOpenError(error, "PASSPHRASE_REQUIRED") ? error : (stored.damage ?? error);
    });
    return new Keyring(objects, folder, options, current, stored);
  }

  /**
   * A random `id` for the key's object needs no race to be decided. With a fixed one, racing creators
   * share the winner's key.
   */
  static async create(
    objects: Objects,
    folder: KeyFolder,
    options: EncryptionOptions,
    {
      id = randomId(),
      made = makeKey(options),
    }: { id?: string; made?: Promise<NewKey> | undefined } = {},
  ): Promise<Keyring> {
    requireEncryptionChoice(objects.driver.location, options);
    const { prefix, format } = folder;
    const name = prefix + id;
    const { key, wrapped } = await made;
    const plain = plainVault(objects, folder);
    await plain.createJson(name, { ...wrapped, format });

    // Everything else depends on this object, and on listings, so try both.
    const file = await plain.requireJson(name, keyFileSchema);
    if (!(await objects.list(prefix)).some((listed) => listed.name === name)) {
      throw new StillOpenError(
        "STORAGE_FAILED",
        `Listings of ${objects.driver.location} miss what is there.`,
        {
          hint: "On MinIO, an object whose key equals the prefix hides all under it. Use another prefix.",
        },
      );
    }
    const current =
      file.key === key.id ? key : await unlock(objects.driver.location, [file], options);
    return new Keyring(objects, folder, options, current, { files: [{ ...file, name }], format });
  }

  /**
   * Every release opens all that is named like a key before anything else. So once this object is
   * there, an earlier release refuses the location, and cannot restore from the part that it knows.
   */
  async declareFormat(objects: Objects): Promise<void> {
    if (this.#isDeclared) return;
    const { prefix, format } = this.#folder;
    await plainVault(objects, this.#folder).createJson(
      prefix + String(format).padStart(16, "0"),
      {},
    );
    this.#isDeclared = true;
  }

  /** Whether the key that seals new objects is still there. */
  async isStored(objects: Objects): Promise<boolean> {
    const { files } = await readKeys(objects, this.#folder);
    return files.some(({ key }) => key === this.current.id);
  }

  /** Wraps every key anew, then removes the old wrappings. The data is not touched. */
  async changePassphrase(objects: Objects, passphrase: string): Promise<void> {
    const { location } = objects.driver;
    const old = this.#options.passphrase;
    if (old === undefined) {
      throw new StillOpenError(
        "NOT_ENCRYPTED",
        `${location} is not encrypted, so it has no passphrase.`,
        {
          hint: "For encryption, back up to a new repository.",
        },
      );
    }
    if (canonical(old) === canonical(passphrase)) {
      throw new StillOpenError(
        "INVALID_ARGUMENT",
        "The new passphrase is the same as the old one.",
      );
    }
    // Where deletes are denied, a new key object would only be a second way in.
    const { prefix, format } = this.#folder;
    await objects.delete([`${prefix}none`]);
    const plain = plainVault(objects, this.#folder);
    const { files: before } = await readKeys(objects, this.#folder);
    const written: string[] = [];
    for (const id of new Set([this.current.id, ...before.map(({ key }) => key)])) {
      const name = prefix + randomId();
      written.push(name);
      const wrapped = await wrapKey((await this.find(id)) as Key, passphrase);
      await plain.uploadJson(name, { ...wrapped, format });
      await unlock(location, [await plain.requireJson(name, keyFileSchema)], { passphrase });
    }
    const names = before.map(({ name }) => name);
    const cause = await objects.delete(names).catch((error: unknown) => error);
    // By name as well, since a listing may miss what is still there.
    const left = await Promise.all(names.map((name) => plain.readJson(name, keyFileSchema)));
    const { files: now } = await readKeys(objects, this.#folder);
    for (const file of [...left, ...now]) {
      if (!file?.wrap || !(await unwrapKey(file.key, file.wrap, old))) continue;
      throw new StillOpenError(
        isStillOpenError(cause) ? cause.code : "ACCESS_DENIED",
        `The old passphrase still opens ${location}: its key object could not be deleted.`,
        { cause, hint: "Both passphrases work now. Run this again with the right to delete." },
      );
    }
    if (!written.every((name) => now.some((file) => file.name === name))) {
      throw new StillOpenError(
        "CONFLICT",
        `Someone else has changed the passphrase of ${location}.`,
        {
          hint: "Theirs is the one that counts.",
        },
      );
    }
    this.#options = { passphrase };
  }

  async find(id: string): Promise<Key | undefined> {
    if (!this.#found.has(id)) {
      const files = (await readKeys(this.#objects, this.#folder)).files.filter(
        ({ key }) => key === id,
      );
      if (files.length === 0) return undefined;
      this.#found.set(id, await unlock(this.#objects.driver.location, files, this.#options));
    }
    return this.#found.get(id);
  }
}

interface StoredKeys {
  readonly files: readonly (KeyFile & { name: string })[];
  /** The latest that anything in the folder declares. */
  readonly format: number;
  /** What is wrong with one that does not open, if there is any. */
  readonly damage?: unknown;
}

/** The id of an object that declares a format and holds no key. */
const DECLARATION = /^0{15}[2-9]$/;

function plainVault(objects: Objects, { format }: KeyFolder): Vault {
  return new Vault(objects, { ...PLAIN, format });
}

async function readKeys(objects: Objects, folder: KeyFolder, again = true): Promise<StoredKeys> {
  const plain = plainVault(objects, folder);
  const ids = (await objects.list(folder.prefix)).map(({ name }) =>
    name.slice(folder.prefix.length),
  );
  const declared = Math.max(1, ...ids.filter((id) => DECLARATION.test(id)).map(Number));
  checkFormat(objects.driver.location, declared, FORMAT_VERSION);
  const names = ids.flatMap((id) =>
    v.is(idSchema, id) && !DECLARATION.test(id) ? [folder.prefix + id] : [],
  );
  // Whoever may add objects can add one here, and that must not lock everyone out.
  let damage: unknown;
  const ifDamaged = (error: unknown): null => {
    if (!isStillOpenError(error, "DAMAGED")) throw error;
    damage ??= error;
    return null;
  };
  const read = await Promise.all(
    names.map((name) => plain.readJson(name, keyFileSchema).catch(ifDamaged)),
  );
  const files = read.flatMap((file, index) =>
    file ? [{ ...file, name: names[index] as string }] : [],
  );
  if (damage && files.length === 0) throw damage;
  if (!read.includes(undefined))
    return { files, damage, format: Math.max(declared, ...files.map(({ format = 1 }) => format)) };
  // A change of passphrase may have replaced one since the listing.
  if (again) return readKeys(objects, folder, false);
  throw damagedObject(plain.named(names[read.indexOf(undefined)] as string), "is missing");
}

async function unlock(
  location: string,
  files: readonly KeyFile[],
  { passphrase }: EncryptionOptions,
): Promise<Key> {
  // One encrypted key makes the location encrypted, or a planted plain key would downgrade it.
  if (files.every(({ wrap }) => !wrap)) {
    if (passphrase === undefined) return { id: (files[0] as KeyFile).key, secret: undefined };
    throw new StillOpenError(
      "NOT_ENCRYPTED",
      `${location} is not encrypted, yet a passphrase was given.`,
      {
        hint: "If you expected encryption, do not trust it. Otherwise leave the passphrase out.",
      },
    );
  }
  if (passphrase === undefined) {
    throw new StillOpenError("PASSPHRASE_REQUIRED", `${location} is encrypted.`, {
      hint: "Give its passphrase.",
    });
  }
  for (const { key: id, wrap } of files) {
    const key = wrap && (await unwrapKey(id, wrap, passphrase));
    if (key) return key;
  }
  throw new StillOpenError("WRONG_PASSPHRASE", `The passphrase does not open ${location}.`, {
    hint: "Check it. Without the passphrase nobody can read the data.",
  });
}
