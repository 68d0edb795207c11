import { randomUUID } from "node:crypto";
import {
  type BackupOptions,
  type BackupResult,
  backup,
  openRepository,
  type Repository,
} from "@stillopen/backup";
import { Witness } from "./check/witness.js";
import { Timeline } from "./output/timeline.js";
import { Updaters } from "./processes/updaters.js";
import { driverOf, ifRemote, type StoreAddress } from "./setup/location.js";
import type { Places } from "./setup/places.js";

/** What the steps of the story share. */
export class Stage {
  readonly places: Places;
  readonly store: StoreAddress;
  /** For the repository, and for any store in a bucket. Nothing outlives the run. */
  readonly passphrase = randomUUID();
  readonly witness = new Witness();
  readonly timeline = new Timeline(this.witness);
  readonly updaters: Updaters;

  constructor(places: Places) {
    this.places = places;
    this.store = { data: places.data, logs: places.logs, passphrase: this.passphrase };
    this.updaters = new Updaters(this.store, this.witness, this.timeline);
  }

  async openRepository(): Promise<Repository> {
    return openRepository(await driverOf(this.places.repository), { passphrase: this.passphrase });
  }

  async backUp(options: BackupOptions): Promise<BackupResult> {
    const { places, passphrase } = this;
    await using repository = await this.openRepository();
    const logs = await driverOf(places.logs);
    const made = await backup(await driverOf(places.data), repository, {
      logs,
      ...ifRemote(passphrase, places.data, places.logs),
      ...options,
    });
    // The request is a commit too.
    this.witness.committed(made.recoveryTime);
    return made;
  }
}
