import type { Driver } from "@stillopen/core";
import { type LocationOptions, Objects } from "@stillopen/objects";

import { usageError } from "../failure.js";
import { readPassphraseFile } from "./file.js";

export interface PassphraseFlags {
  /** Only a configuration file can give this. */
  readonly passphrase?: string;
  readonly passphraseFile?: string;
  readonly storePassphraseFile?: string;
  readonly encryption: boolean;
  readonly storeEncryption: boolean;
}

type Encryption = Pick<LocationOptions, "passphrase" | "encryption">;

/** Where a cloud store keeps its key. */
const STORE_KEYS = "store-keys/";

/** Decides how each location is protected. A store follows the repository unless told otherwise. */
export class Passphrases {
  readonly #flags: PassphraseFlags;
  readonly #signal: AbortSignal;
  #main: string | undefined;
  #store: string | undefined;
  #sawRemoteStore = false;

  private constructor(flags: PassphraseFlags, signal: AbortSignal) {
    this.#flags = flags;
    this.#signal = signal;
  }

  static async load(flags: PassphraseFlags, signal: AbortSignal): Promise<Passphrases> {
    const { passphraseFile, storePassphraseFile } = flags;
    const passphrases = new Passphrases(flags, signal);
    passphrases.#main =
      passphraseFile === undefined
        ? flags.passphrase || process.env.STILLOPEN_PASSPHRASE || undefined
        : await readPassphraseFile(passphraseFile);
    if (storePassphraseFile === undefined) return passphrases;
    if (!flags.storeEncryption) {
      const message = "--store-passphrase-file contradicts --no-store-encryption.";
      throw usageError(message, "Give one or the other.");
    }
    passphrases.#store = await readPassphraseFile(storePassphraseFile);
    return passphrases;
  }

  /** Whether nothing has been chosen yet, and there is someone to ask. */
  get canAsk(): boolean {
    const undecided = this.#main === undefined && this.#flags.encryption;
    return undecided && hasTerminal();
  }

  get hasPassphraseFile(): boolean {
    return this.#flags.passphraseFile !== undefined;
  }

  async ask(location: string, isNew: boolean): Promise<void> {
    this.#main = await this.#prompt(location, isNew);
  }

  /** What a repository's passphrase is to become. */
  async next(location: string, file: string | undefined): Promise<string> {
    if (file !== undefined) return readPassphraseFile(file);
    if (process.env.STILLOPEN_NEW_PASSPHRASE) return process.env.STILLOPEN_NEW_PASSPHRASE;
    if (!hasTerminal()) {
      const hint = "Set STILLOPEN_NEW_PASSPHRASE or give --new-passphrase-file.";
      throw usageError("There is no new passphrase, and no terminal to ask on.", hint);
    }
    return this.#prompt(location, true);
  }

  forRepository(): Encryption {
    if (this.#flags.encryption) return { passphrase: this.#main };
    if (this.#main === undefined) return { encryption: false };
    // Letting either win would give someone the opposite of what they rely on.
    const other = this.#flags.passphrase ? "the configuration file" : "STILLOPEN_PASSPHRASE";
    const source = this.#flags.passphraseFile ? "--passphrase-file" : other;
    throw usageError(
      `--no-encryption contradicts the passphrase in ${source}.`,
      "Leave one out. To encrypt only the repository, give --no-store-encryption; only a cloud store, --no-encryption with --store-passphrase-file.",
    );
  }

  /** `remote` has the store's locations that leave this machine; only those are encrypted. */
  async forStore(remote: readonly Driver[], creates: boolean): Promise<Encryption> {
    const [first] = remote;
    if (!first) return {};
    this.#sawRemoteStore = true;
    if (this.#store !== undefined) return { passphrase: this.#store };
    if (!this.#flags.storeEncryption) return { encryption: false };
    if (this.canAsk) await this.ask(first.location, creates && !(await this.#hasKey(first)));
    return this.forRepository();
  }

  /** For when all of the command's stores have been through `forStore`. */
  refuseIdleStorePassphrase(): void {
    if (this.#store === undefined || this.#sawRemoteStore) return;
    throw usageError(
      "--store-passphrase-file would encrypt nothing: it is for a store's remote locations, and none was given.",
      "Leave it out. A store on this machine is plain files, so encrypt its volume if you need to.",
    );
  }

  async #prompt(location: string, isNew: boolean): Promise<string> {
    const { promptForPassphrase } = await import("./prompt.js");
    return promptForPassphrase(location, isNew, this.#signal);
  }

  #hasKey(driver: Driver): Promise<boolean> {
    return new Objects(driver, {}, this.#signal).holds(STORE_KEYS);
  }
}

function hasTerminal(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}
