import { randomBytes } from "node:crypto";
import { isStillOpenError, StillOpenError } from "@stillopen/core";
import type { Objects } from "../objects.js";
import { randomId } from "../random-id.js";
import type { Key } from "./cipher.js";
import {
  canonical,
  type EncryptionOptions,
  requireEncryptionChoice,
} from "./encryption-options.js";
import { type KeyFile, keyFileSchema, unwrapKey, wrapKey } from "./key-wrap.js";
import { damagedObject } from "./sealed-object.js";
import { type Keys, PLAIN, Vault } from "./vault.js";

/**
 * The master keys in one folder of a location. There is usually one; there are more if two hosts
 * created the location at once, and then each object says which it needs.
 */
export class Keyring implements Keys {
  readonly current: Key;
  /** The ids of all keys, which also identify the location. */
  readonly ids: readonly string[];
  readonly #plain: Vault;
  readonly #folder: string;
  #options: EncryptionOptions;
  readonly #found = new Map<string, Key>();

  private constructor(
    plain: Vault,
    folder: string,
    options: EncryptionOptions,
    current: Key,
    ids: string[],
  ) {
    this.#plain = plain.withSignal(undefined);
    this.#folder = folder;
    this.#options = options;
    this.current = current;
    this.ids = ids;
    this.#found.set(current.id, current);
  }

  /** Undefined if the folder has no key. */
  static async open(
    objects: Objects,
    folder: string,
    options: EncryptionOptions,
  ): Promise<Keyring | undefined> {
    const plain = new Vault(objects, PLAIN);
    const files = await readKeyFiles(plain, folder);
    if (files.length === 0) return undefined;
    const current = await unlock(objects.driver.location, files, options);
    return new Keyring(plain, folder, options, current, [...new Set(files.map(({ key }) => key))]);
  }

  /**
   * A random `name` needs no race to be decided. With a fixed one, racing creators share the
   * winner's key.
   */
  static async create(
    objects: Objects,
    folder: string,
    options: EncryptionOptions,
    name: string = randomId(),
  ): Promise<Keyring> {
    requireEncryptionChoice(objects.driver.location, options);
    const { passphrase } = options;
    const key = { id: randomId(), secret: passphrase === undefined ? undefined : randomBytes(32) };
    const plain = new Vault(objects, PLAIN);
    await plain.createJson(folder + name, await wrapKey(key, passphrase));
    // Everything else depends on this object, and on listings, so try both.
    const file = await plain.requireJson(folder + name, keyFileSchema);
    if (!(await objects.list(folder)).some((listed) => listed.name === folder + name)) {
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
    return new Keyring(plain, folder, options, current, [current.id]);
  }

  /** Whether the key that seals new objects is still there. */
  async isStored(objects: Objects): Promise<boolean> {
    const files = await readKeyFiles(new Vault(objects, PLAIN), this.#folder);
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
    await objects.delete([`${this.#folder}none`]);
    const plain = new Vault(objects, PLAIN);
    const before = await readKeyFiles(plain, this.#folder);
    const written: string[] = [];
    for (const id of new Set([this.current.id, ...before.map(({ key }) => key)])) {
      const name = this.#folder + randomId();
      written.push(name);
      await plain.uploadJson(name, await wrapKey((await this.find(id)) as Key, passphrase));
      await unlock(location, [await plain.requireJson(name, keyFileSchema)], { passphrase });
    }
    const names = before.map(({ name }) => name);
    const cause = await objects.delete(names).catch((error: unknown) => error);
    // By name as well, since a listing may miss what is still there.
    const left = await Promise.all(names.map((name) => plain.readJson(name, keyFileSchema)));
    const now = await readKeyFiles(plain, this.#folder);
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
      const files = (await readKeyFiles(this.#plain, this.#folder)).filter(({ key }) => key === id);
      if (files.length === 0) return undefined;
      this.#found.set(id, await unlock(this.#plain.objects.driver.location, files, this.#options));
    }
    return this.#found.get(id);
  }
}

async function readKeyFiles(
  plain: Vault,
  folder: string,
  again = true,
): Promise<(KeyFile & { name: string })[]> {
  const names = (await plain.objects.list(folder)).map(({ name }) => name);
  const ours = names.filter((name) => /^[0-9a-f]{16}$/.test(name.slice(folder.length)));
  const files = await Promise.all(ours.map((name) => plain.readJson(name, keyFileSchema)));
  const whole = files.flatMap((file, index) =>
    file ? [{ ...file, name: ours[index] as string }] : [],
  );
  if (whole.length === ours.length) return whole;
  // A change of passphrase may have replaced one since the listing.
  if (again) return readKeyFiles(plain, folder, false);
  throw damagedObject(plain.named(ours[files.indexOf(undefined)] as string), "is missing");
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
