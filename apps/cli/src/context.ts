import { readTime } from "@stillopen/backup/internal/options";
import {
  explainedBy,
  openRepository,
  type Repository,
  type RepositoryOptions,
} from "@stillopen/backup/internal/repository";
import {
  type Driver,
  isDriver,
  isStillOpenError,
  type LongCallOptions,
  type RestoreTarget,
  type Source,
  type SourcePattern,
} from "@stillopen/core";
import {
  type LocationOptions,
  Objects,
  type RetryOptions,
  whatIsAt,
} from "@stillopen/objects/internal";
import type { Store } from "@stillopen/store";
import type { GlobalOptions } from "./arguments/global-flags.js";
import type { StoreFlags } from "./arguments/store-flags.js";
import type { Configured } from "./config/configured.js";
import { usageError } from "./failure.js";
import { Locations, loadStore } from "./locations/locations.js";
import type { PluginSource, SqliteFlags } from "./locations/plugin.js";
import { ProgressDisplay } from "./output/progress.js";
import { Passphrases } from "./passphrase/passphrases.js";

export interface Use {
  /** Whether the command makes what it does not find. A prompt for something new asks twice. */
  readonly creates?: boolean;
  /** In place of the command's own. */
  readonly signal?: AbortSignal;
  /** For a repository: leaves every check to the first call that needs it. */
  readonly lazy?: boolean;
}

export interface StoreUse extends Use {
  /** Other locations that the store's passphrase has to open. */
  readonly alsoReads?: readonly (Driver | undefined)[];
}

interface StoreArguments {
  readonly driver: Driver;
  readonly options: LocationOptions;
}

/** What a command works with: it turns the words of the command line into the SDK's handles. */
export class Context {
  readonly signal: AbortSignal;
  readonly json: boolean;
  readonly locations: Locations;
  readonly passphrases: Passphrases;
  readonly progress = new ProgressDisplay();
  /** What the configuration file says, if there is one. */
  readonly configured: Configured | undefined;
  /** Is called with each repository that is opened, before the command gets it. */
  onRepository: ((repository: Repository) => Promise<void>) | undefined;
  readonly #options: GlobalOptions;
  readonly #retry: RetryOptions;
  readonly #compressor: GlobalOptions["compressor"];
  /** Read once, so that "1 hour ago" is one time. */
  readonly #asOf: number | undefined;
  /** The last that was opened or looked for. */
  #repository: Repository | undefined;
  #pluginSources = new Map<string, PluginSource | SourcePattern>();

  private constructor(
    options: GlobalOptions,
    locations: Locations,
    passphrases: Passphrases,
    signal: AbortSignal,
    configured?: Configured,
  ) {
    this.#options = options;
    this.configured = configured;
    this.json = options.json ?? false;
    this.#retry = { attempts: options.requestAttempts, timeoutMs: options.requestTimeout };
    this.#compressor = options.compressor;
    this.#asOf = options.asOf === undefined ? undefined : readTime(options.asOf).time;
    this.locations = locations;
    this.passphrases = passphrases;
    this.signal = signal;
  }

  static async create(
    options: GlobalOptions,
    signal: AbortSignal,
    configured?: Configured,
  ): Promise<Context> {
    const locations = await Locations.load(options.plugin ?? []);
    return new Context(
      options,
      locations,
      await Passphrases.load(options, signal),
      signal,
      configured,
    );
  }

  /** For a repository that has settings of its own, such as a passphrase. It closes its sources with this one. */
  async with(settings: Partial<GlobalOptions>): Promise<Context> {
    const other = await Context.create({ ...this.#options, ...settings }, this.signal);
    other.#pluginSources = this.#pluginSources;
    return other;
  }

  get longCall(): LongCallOptions {
    return { signal: this.signal, onProgress: (progress) => this.progress.follow(progress) };
  }

  async close(): Promise<void> {
    this.progress.stop();
    await Promise.all(
      [...this.#pluginSources.values()].map((source) => "close" in source && source.close?.()),
    );
  }

  /** Has the error of any command tell of older versions, where its repository looks empty or damaged. */
  async explain(error: unknown): Promise<unknown> {
    return this.#repository ? explainedBy(this.#repository, error, this.signal) : error;
  }

  /** Looks, with no passphrase. Where there is nothing, the store's own errors say the most. */
  async isRepository(location: string): Promise<boolean> {
    if (this.#asOf !== undefined) return true;
    const driver = await this.locations.driver(location);
    const contents = await whatIsAt(new Objects(driver, this.#retry).withSignal(this.signal));
    // It may be one that has been emptied, and the error that follows is to say so.
    if (contents === "nothing" || contents === "other")
      await this.#open(driver, { retry: this.#retry, lazy: true });
    return contents === "repository";
  }

  async repository(
    location: string,
    { creates = false, signal = this.signal, lazy = false }: Use = {},
  ): Promise<Repository> {
    const driver = await this.locations.driver(location);
    const { passphrases } = this;
    const open = (): Promise<Repository> =>
      this.#open(driver, {
        ...passphrases.forRepository(),
        retry: this.#retry,
        compressor: this.#compressor,
        signal,
        lazy,
      });
    try {
      const repository = await open();
      if (!creates || !passphrases.canAsk || (await repository.exists({ signal })))
        return repository;
      await passphrases.ask(driver.location, true);
    } catch (error) {
      if (!isStillOpenError(error, "PASSPHRASE_REQUIRED") || !passphrases.canAsk) throw error;
      await passphrases.ask(driver.location, false);
    }
    return open();
  }

  /** For what needs no passphrase, and can say more with one. */
  async lockedRepository(location: string): Promise<Repository> {
    return this.#open(await this.locations.driver(location), {
      ...this.passphrases.forRepository(),
      retry: this.#retry,
      lazy: true,
    });
  }

  async #open(driver: Driver, options: RepositoryOptions): Promise<Repository> {
    this.#repository = await openRepository(driver, { ...options, asOf: this.#asOf });
    if (!options.lazy) await this.onRepository?.(this.#repository);
    return this.#repository;
  }

  /** A live source has no versions, so the flag would be passed over in silence. */
  #refuseAsOf(): void {
    if (this.#asOf === undefined) return;
    throw usageError(
      "--as-of reads a repository, and this is a live source.",
      "Give the repository's location in its place.",
    );
  }

  async optionalRepository(location: string | undefined): Promise<Repository | undefined> {
    return location === undefined ? undefined : this.repository(location);
  }

  /** The arguments of `openStore`, but for `moved`. */
  async store(location: string, flags: StoreFlags, use: StoreUse = {}): Promise<StoreArguments> {
    this.#refuseAsOf();
    const store = await this.#oneOfTheStores(location, flags, use);
    this.passphrases.refuseIdleStorePassphrase();
    return store;
  }

  /** Never creates one. */
  async openStore(location: string, flags: StoreFlags, { readOnly = false } = {}): Promise<Store> {
    const { driver, options } = await this.store(location, flags);
    const { openStore } = await loadStore();
    return openStore(driver, { ...options, moved: flags.moved, create: false, readOnly });
  }

  /** Undefined where the location is a store's. It is opened once, and closed when the command ends. */
  async pluginSource(
    location: string,
    flags: StoreFlags & SqliteFlags,
  ): Promise<PluginSource | undefined> {
    const found = await this.#onePlugged(location, flags);
    if (found) this.#refuseAsOf();
    return found;
  }

  async #onePlugged(
    location: string,
    flags: StoreFlags & SqliteFlags,
  ): Promise<PluginSource | undefined> {
    const found = await this.#plugged(location, flags);
    if (!found || !("scan" in found)) return found;
    throw usageError(
      `${found.location} is a pattern, and this needs one database.`,
      "A pattern serves backup, protect, status and restore --all.",
    );
  }

  /** Undefined where the location is no pattern. */
  async pattern(
    location: string,
    flags: StoreFlags & SqliteFlags,
  ): Promise<SourcePattern | undefined> {
    const found = await this.#plugged(location, flags);
    return found && "scan" in found ? found : undefined;
  }

  async sourceOrPattern(
    location: string,
    flags: StoreFlags & SqliteFlags,
  ): Promise<Source | SourcePattern> {
    this.#refuseAsOf();
    return (await this.pattern(location, flags)) ?? this.source(location, flags);
  }

  async #plugged(
    location: string,
    flags: StoreFlags & SqliteFlags,
  ): Promise<PluginSource | SourcePattern | undefined> {
    const open = this.locations.openerOf(location);
    if (!open) return undefined;
    if (flags.logs !== undefined) {
      throw usageError("--logs is for a store, and a database keeps its own.", "Leave it out.");
    }
    const source = this.#pluginSources.get(location) ?? (await open(flags));
    this.#pluginSources.set(location, source);
    return source;
  }

  /** Something to back up. */
  async source(location: string, flags: StoreFlags & SqliteFlags): Promise<Source> {
    this.#refuseAsOf();
    const plugged = await this.pluginSource(location, flags);
    if (plugged) return plugged;
    const { driver, options } = await this.#oneOfTheStores(location, flags, {});
    const { storeSource } = await loadStore();
    const source = storeSource(driver, { ...options, moved: flags.moved });
    return {
      ...source,
      // A backup can have several stores, and only by now have all been named.
      openSession: async (purpose) => {
        this.passphrases.refuseIdleStorePassphrase();
        return source.openSession(purpose);
      },
    };
  }

  /** Somewhere to restore to, and the options that `restore` needs for it. */
  async target(
    location: string,
    flags: StoreFlags & SqliteFlags,
    use: StoreUse,
  ): Promise<{ target: RestoreTarget; options: LocationOptions }> {
    const plugged = await this.#onePlugged(location, flags);
    if (plugged) return { target: plugged, options: {} };
    const { driver, options } = await this.#oneOfTheStores(location, flags, use);
    // Without `alsoReads` this is a first look, before the surviving logs have been named.
    if (use.alsoReads) this.passphrases.refuseIdleStorePassphrase();
    const survivingLogs = use.alsoReads?.filter(isDriver);
    const withLogs = { ...options, survivingLogs };
    const { storeTarget } = await loadStore();
    return { target: storeTarget(driver, withLogs), options };
  }

  async #oneOfTheStores(
    location: string,
    flags: StoreFlags,
    { creates = false, alsoReads = [] }: StoreUse,
  ): Promise<StoreArguments> {
    const driver = await this.locations.driver(location);
    const logs = await this.locations.optionalDriver(flags.logs);
    const remote = [...alsoReads, driver, logs].filter((each): each is Driver => !!each?.remote);
    const encryption = await this.passphrases.forStore(remote, creates);
    return { driver, options: { logs, retry: this.#retry, ...encryption } };
  }
}
