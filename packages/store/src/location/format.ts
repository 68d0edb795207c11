import { type Coordinator, StillOpenError } from "@stillopen/core";
import { STORE_FORMAT, whoIsPresent } from "../updater/presence.js";
import { readHalf, writeHalf } from "./pairing.js";
import type { Places } from "./place.js";

/**
 * A store stays in format 1, which an earlier release can go on using, until it needs more: a byte key, a
 * clear or an undo in pieces, or a refresh in several batches. Every release opens the newest half of the pairing
 * before any record or log, so one that is sealed in the later format has it refuse the store by name.
 */
export class StoreFormat {
  readonly #places: Places;
  readonly #coordinator: Coordinator;
  #raising: Promise<void> | undefined;

  constructor(places: Places, coordinator: Coordinator) {
    this.#places = places;
    this.#coordinator = coordinator;
  }

  /** It has to resolve before anything is written that format 1 lacks. */
  raise(): Promise<void> {
    this.#raising ??= this.#raise().catch((error) => {
      this.#raising = undefined;
      throw error;
    });
    return this.#raising;
  }

  /** Each location gets it, since a restore reads surviving logs without their data. */
  async #raise(): Promise<void> {
    const places = this.#places;
    for (const side of ["logs", "data"] as const) {
      // A copy made under a hold has no half in a new log location, until it takes this one's format there.
      let half = await readHalf(places[side], side);
      while (half && half.format < STORE_FORMAT) {
        await this.#checkNoEarlierRelease();
        const next = { ...half, number: half.number + 1, format: STORE_FORMAT };
        half = await writeHalf(places, side, next, half.other);
      }
    }
  }

  /** One that has the store open does not look at the pairing again, and would report damage. */
  async #checkNoEarlierRelease(): Promise<void> {
    const present = await whoIsPresent(this.#coordinator);
    const earlier = present.find(({ format }) => format < STORE_FORMAT);
    if (!earlier) return;
    throw new StillOpenError(
      "LOCKED",
      `The store at ${this.#places.data.location} is open in ${earlier.name}, an earlier release that cannot read byte keys, or a large clear, undo or refresh.`,
      {
        hint: "Upgrade or stop that process, and try again. Nothing was committed.",
        details: { holder: earlier.name },
      },
    );
  }
}
