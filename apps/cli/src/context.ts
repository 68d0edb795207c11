import { openRepository, type Repository } from "@stillopen/backup";
import {
  type Driver,
  isStillOpenError,
  type LongCallOptions,
  type RestoreTarget,
  type Source,
} from "@stillopen/core";
import { type LocationOptions, storeSource, storeTarget } from "@stillopen/store";
import type { Command } from "commander";
import type { StoreFlags } from "./arguments/store-flags.js";
import { Locations } from "./locations/locations.js";
import { ProgressDisplay } from "./output/progress.js";
import { type PassphraseFlags, Passphrases } from "./passphrase/passphrases.js";

export interface GlobalOptions extends PassphraseFlags {
  readonly json?: boolean;
  readonly driver?: readonly string[];
}

export function addGlobalOptions(program: Command): void {
  program
    .option("--json", "print the result, or the error, as JSON")
    .option(
      "--driver <package>",
      "add the schemes of a package or a file (repeatable)",
      (name: string, earlier: string[] = []) => [...earlier, name],
    )
    .option("--passphrase-file <file>", "read the passphrase here, not from STILLOPEN_PASSPHRASE")
    .option("--no-encryption", "use no passphrase")
    .option("--store-passphrase-file <file>", "a cloud store's own passphrase")
    .option(
      "--no-store-encryption",
      "use no passphrase for a cloud store, only for the repository",
    );
}

export interface Use {
  /** Whether the command makes what it does not find. A prompt for something new asks twice. */
  readonly creates?: boolean;
}

export interface StoreUse extends Use {
  /** Another location that the store's passphrase has to open. */
  readonly alsoReads?: Driver | undefined;
}

/** What a command works with: it turns the words of the command line into the SDK's handles. */
export class Context {
  readonly signal: AbortSignal;
  readonly locations: Locations;
  readonly progress = new ProgressDisplay();
  readonly #passphrases: Passphrases;

  private constructor(locations: Locations, passphrases: Passphrases, signal: AbortSignal) {
    this.locations = locations;
    this.#passphrases = passphrases;
    this.signal = signal;
  }

  static async create(options: GlobalOptions, signal: AbortSignal): Promise<Context> {
    const locations = await Locations.load(options.driver ?? []);
    return new Context(locations, await Passphrases.load(options, signal), signal);
  }

  get longCall(): LongCallOptions {
    return { signal: this.signal, onProgress: (progress) => this.progress.follow(progress) };
  }

  async repository(location: string, { creates = false }: Use = {}): Promise<Repository> {
    const driver = await this.locations.driver(location);
    const passphrases = this.#passphrases;
    const open = (): Promise<Repository> =>
      openRepository(driver, { ...passphrases.forRepository(), signal: this.signal });
    try {
      const repository = await open();
      if (!creates || !passphrases.canAsk || (await repository.find(this.signal)))
        return repository;
      await passphrases.ask(driver.location, true);
    } catch (error) {
      if (!isStillOpenError(error, "PASSPHRASE_REQUIRED") || !passphrases.canAsk) throw error;
      await passphrases.ask(driver.location, false);
    }
    return open();
  }

  /** The arguments of `openStore`, but for `moved`. */
  async store(
    location: string,
    flags: StoreFlags,
    { creates = false, alsoReads }: StoreUse = {},
  ): Promise<{ driver: Driver; options: LocationOptions }> {
    const driver = await this.locations.driver(location);
    const logs = flags.logs === undefined ? undefined : await this.locations.driver(flags.logs);
    const remote = [alsoReads, driver, logs].filter((each): each is Driver => !!each?.remote);
    return { driver, options: { logs, ...(await this.#passphrases.forStore(remote, creates)) } };
  }

  /** Something to back up. */
  async source(location: string, flags: StoreFlags): Promise<Source> {
    const { source } = await this.locations.scheme(location);
    if (source) return source(location);
    const { driver, options } = await this.store(location, flags);
    return storeSource(driver, { ...options, moved: flags.moved });
  }

  /** Somewhere to restore to, and the options that `restore` needs for it. */
  async target(
    location: string,
    flags: StoreFlags,
    use: StoreUse,
  ): Promise<{ target: RestoreTarget; options: LocationOptions }> {
    const { target } = await this.locations.scheme(location);
    if (target) return { target: target(location), options: {} };
    const { driver, options } = await this.store(location, flags, use);
    return { target: storeTarget(driver, options), options };
  }
}
