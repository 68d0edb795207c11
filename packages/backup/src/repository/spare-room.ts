import { statSync } from "node:fs";
import { stat, statfs } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { type Driver, type ObjectStore, StillOpenError } from "@stillopen/core";
import { ARCHIVE, PIECES } from "./log-object.js";
import { COPIES } from "./manifest.js";
import { splitSourceName } from "./source-records.js";

const SPARED = { share: 0.1, mostBytes: 2 ** 30 };

/** Keeps a folder repository from filling a volume that it shares with a source. */
export class SpareRoom {
  /** The same location. Backups and log that would take the spared room find it full. */
  readonly driver: Driver;
  readonly #sourceDevices = new Set<number>();
  #writingBytes = 0;

  constructor(driver: Driver) {
    const { location, remote, objects } = driver;
    const guarded: ObjectStore = {
      keepsNoBytes: objects.keepsNoBytes,
      create: (name, bytes, options) => this.#create(objects, name, bytes, options),
      read: (...given) => objects.read(...given),
      stat: (...given) => objects.stat(...given),
      list: (...given) => objects.list(...given),
      delete: (...given) => objects.delete(...given),
    };
    this.driver = remote || !isAbsolute(location) ? driver : { location, remote, objects: guarded };
  }

  /** Takes note of where a source lies. What is no path on this machine is passed over. */
  forSourceAt(locations: readonly (string | undefined)[]): void {
    for (const location of locations) {
      const found =
        location && isAbsolute(location) && statSync(location, { throwIfNoEntry: false });
      if (found) this.#sourceDevices.add(found.dev);
    }
  }

  async #create(
    objects: ObjectStore,
    ...[name, bytes, options]: Parameters<ObjectStore["create"]>
  ): ReturnType<ObjectStore["create"]> {
    this.#writingBytes += bytes.length;
    try {
      // Removal records and the manifest that ends a backup are small, and must still get through.
      if (
        this.#sourceDevices.size > 0 &&
        [COPIES, ARCHIVE, PIECES].some((each) => splitSourceName(name)[1].startsWith(each))
      )
        await this.#checkRoom();
      return await objects.create(name, bytes, options);
    } finally {
      this.#writingBytes -= bytes.length;
    }
  }

  async #checkRoom(): Promise<void> {
    const { location } = this.driver;
    // Whatever is wrong with the folder shows in the write itself.
    const found = await stat(location).catch(() => undefined);
    if (!found || !this.#sourceDevices.has(found.dev)) return;
    const { bsize, blocks, bavail } = await statfs(location);
    const spared = Math.floor(Math.min(blocks * bsize * SPARED.share, SPARED.mostBytes));
    if (blocks === 0 || bavail * bsize - this.#writingBytes >= spared) return;
    throw new StillOpenError(
      "DISK_FULL",
      `The repository at ${location} shares a volume with its source, and the last ${spared} bytes of that are left to the app.`,
      { hint: "Prune the repository, free some space, or move it to another volume." },
    );
  }
}
