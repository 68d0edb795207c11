import type { Driver } from "@stillopen/core";
import type { LocationOptions } from "@stillopen/store";
import { usageError } from "../failure.js";
import { readPassphraseFile } from "./file.js";
import { hiddenFlawOf } from "./hidden-flaw.js";

export interface PassphraseFlags {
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
  #servesRepository = false;

  private constructor(flags: PassphraseFlags, signal: AbortSignal) {
    this.#flags = flags;
    this.#signal = signal;
  }

  static async load(flags: PassphraseFlags, signal: AbortSignal): Promise<Passphrases> {
    const { passphraseFile, storePassphraseFile } = flags;
    const passphrases = new Passphrases(flags, signal);
    passphrases.#main =
      passphraseFile === undefined
        ? process.env.STILLOPEN_PASSPHRASE || undefined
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

  /** Whether it matters if a location is new: one is asked for twice, and gets no flawed passphrase. */
  get needsCare(): boolean {
    return this.canAsk || hiddenFlawOf(this.#main ?? "") !== undefined;
  }

  /** Asks, if nothing has been chosen. What exists already opens with whatever it was made with. */
  async settle(location: string, isNew: boolean): Promise<void> {
    if (this.canAsk) this.#main = await this.#prompt(location, isNew);
    if (isNew && this.#main !== undefined) checkNew(this.#main);
  }

  /** What a repository's passphrase is to become. */
  async next(location: string, file: string | undefined): Promise<string> {
    if (file !== undefined) return checkNew(await readPassphraseFile(file));
    if (process.env.STILLOPEN_NEW_PASSPHRASE) return checkNew(process.env.STILLOPEN_NEW_PASSPHRASE);
    if (!hasTerminal()) {
      const hint = "Set STILLOPEN_NEW_PASSPHRASE or give --new-passphrase-file.";
      throw usageError("There is no new passphrase, and no terminal to ask on.", hint);
    }
    return checkNew(await this.#prompt(location, true));
  }

  forRepository(): Encryption {
    this.#servesRepository = true;
    return this.#mainEncryption();
  }

  #mainEncryption(): Encryption {
    if (this.#flags.encryption) return { passphrase: this.#main };
    if (this.#main === undefined) return { encryption: false };
    // Letting either win would give someone the opposite of what they rely on.
    const source = this.#flags.passphraseFile ? "--passphrase-file" : "STILLOPEN_PASSPHRASE";
    throw usageError(
      `--no-encryption contradicts the passphrase in ${source}.`,
      "Leave one out. To encrypt only the repository, give --no-store-encryption; only a cloud store, --no-encryption with --store-passphrase-file.",
    );
  }

  /** `remote` has the store's locations that leave this machine; only those are encrypted. */
  async forStore(remote: readonly Driver[], creates: boolean): Promise<Encryption> {
    const [first] = remote;
    if (!first) return {};
    if (this.#store !== undefined) return { passphrase: this.#store };
    if (!this.#flags.storeEncryption) return { encryption: false };
    // A restored store follows its repository, whatever that was made with.
    if (this.#servesRepository ? this.canAsk : this.needsCare)
      await this.settle(first.location, creates && !(await this.#hasKey(first)));
    return this.#mainEncryption();
  }

  async #prompt(location: string, isNew: boolean): Promise<string> {
    const { promptForPassphrase } = await import("./prompt.js");
    return promptForPassphrase(location, isNew, this.#signal);
  }

  async #hasKey({ objects }: Driver): Promise<boolean> {
    for await (const _ of objects.list(STORE_KEYS, { signal: this.#signal })) return true;
    return false;
  }
}

function checkNew(passphrase: string): string {
  const flaw = hiddenFlawOf(passphrase);
  if (flaw === undefined) return passphrase;
  throw usageError(
    `The new passphrase ${flaw}, so it would not work as you have written it down.`,
    "Correct it where it is set. The usual causes are a file of variables saved on Windows, and a secret made by echo without -n.",
  );
}

function hasTerminal(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}
