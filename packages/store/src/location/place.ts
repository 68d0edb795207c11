import { type Driver, driverSchema, StillOpenError } from "@stillopen/core";
import {
  checkConditions,
  checkConditionsAgain,
  checkEncryptionOptions,
  type EncryptionOptions,
  Keyring,
  type LocationOptions,
  Objects,
  PLAIN,
  type RetryOptions,
  refuseIdlePassphrase,
  requireEncryptionChoice,
  SWAP_MARKERS,
  subfolderOf,
  Vault,
} from "@stillopen/objects/internal";
import * as v from "valibot";
import { type Home, HomeFinder, homeAmong } from "./home.js";

interface PlacesOptions extends LocationOptions {
  /** What a restore reads beside these locations. The same passphrase has to open those. */
  readonly survivingLogs?: Driver | readonly Driver[] | undefined;
}

export const KEYS = { prefix: "store-keys/", format: 1 };
const ONLY_KEY = "0000000000000000";

/** One of a store's locations. What it holds is encrypted if it is remote. */
export class Place {
  /** The location as it was given. In `driver` and `objects`, names are within the store's home. */
  readonly top: Driver;
  readonly driver: Driver;
  readonly objects: Objects;
  readonly retry: RetryOptions | undefined;
  readonly #options: EncryptionOptions;
  readonly #finder: HomeFinder | undefined;
  #vault: Promise<Vault> | undefined;
  #honoursConditions = false;

  constructor(driver: Driver, options: LocationOptions) {
    if (!v.is(driverSchema, driver)) {
      throw new StillOpenError("INVALID_ARGUMENT", "A store's location is a driver.", {
        hint: 'For a folder, pass local("./folder") from @stillopen/driver-local.',
      });
    }
    checkEncryptionOptions(options);
    if (driver.remote) {
      requireEncryptionChoice(driver.location, options);
      if (options.passphrase !== undefined && (driver.openStorage || driver.openLogSink)) {
        const message = `The driver for ${driver.location} stores records itself, so they cannot be encrypted.`;
        throw new StillOpenError("UNSUPPORTED", message, { hint: "Pass encryption: false." });
      }
    }
    this.top = driver;
    this.#finder = HomeFinder.of(driver);
    this.driver = this.#finder?.driver ?? driver;
    this.objects = new Objects(this.driver, options.retry);
    this.retry = options.retry;
    this.#options = options;
  }

  get location(): string {
    return this.driver.location;
  }

  /** Whether a store that replaces this one stays in a folder of its own. */
  get hasHomes(): boolean {
    return this.#finder !== undefined;
  }

  /** Where the store is now. */
  async latestHome(): Promise<Home> {
    return homeAmong(await this.objects.list(SWAP_MARKERS));
  }

  /** Whether the store has gone to another home since this was first used. */
  async isOutdated(): Promise<boolean> {
    const own = this.#finder?.home;
    return own !== undefined && own.number !== (await this.latestHome()).number;
  }

  /** Creates the location's key if it has none, so call this only once a store is there or claimed. */
  vault(): Promise<Vault> {
    this.#vault ??= this.#openVault().catch((error) => {
      this.#vault = undefined;
      throw error;
    });
    return this.#vault;
  }

  async #openVault(): Promise<Vault> {
    const keys = this.driver.remote
      ? ((await Keyring.open(this.objects, KEYS, this.#options)) ??
        (await Keyring.create(this.objects, KEYS, this.#options, { id: ONLY_KEY })))
      : PLAIN;
    return new Vault(this.objects, keys);
  }

  /** `isOurs` says that a store has claimed the location, so that a probe may stay in it. */
  async checkConditions(isOurs = false): Promise<void> {
    // The probe is no write that a shared listing has to follow, so it gets an instance of its own.
    const check = isOurs ? checkConditionsAgain : checkConditions;
    if (!this.#honoursConditions) await check(this.objects.withSignal(undefined));
    this.#honoursConditions = true;
  }

  holds(prefix: string): Promise<boolean> {
    return this.objects.holds(prefix);
  }
}

/** A store's two locations. They are the same object where the logs live with the data. */
export class Places {
  readonly data: Place;
  readonly logs: Place;
  readonly #options: PlacesOptions;

  constructor(driver: Driver, options: PlacesOptions) {
    const { logs, survivingLogs } = options;
    this.data = new Place(driver, options);
    refuseIdlePassphrase(options, [driver, logs, survivingLogs].flat());
    // Two accounts can have buckets of one name, so only a path shows two drivers to be one place.
    const together =
      !logs || logs === driver || (!logs.remote && logs.location === driver.location);
    this.logs = together ? this.data : new Place(logs, options);
    this.#options = options;
  }

  get hasPassphrase(): boolean {
    return this.#options.passphrase !== undefined;
  }

  get distinct(): Place[] {
    return [...new Set([this.data, this.logs])];
  }

  /** A folder within each. */
  under(folder: string): Places {
    return this.map(({ top }) => subfolderOf(top, folder));
  }

  /** Another location in the place of each. */
  map(driverFor: (place: Place) => Driver): Places {
    const logs = this.logs === this.data ? undefined : driverFor(this.logs);
    return new Places(driverFor(this.data), { ...this.#options, logs });
  }

  /** These, or if the store has been replaced in a bucket since they were first used, the same afresh. */
  async current(): Promise<Places> {
    for (const place of this.distinct) if (await place.isOutdated()) return this.afresh();
    return this;
  }

  /** The same locations, with nothing remembered of what they held. */
  afresh(): Places {
    return new Places(this.data.top, this.#options);
  }
}
