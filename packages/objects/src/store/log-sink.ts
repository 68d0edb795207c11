import type { NumberedLogSink } from "@stillopen/core";
import { padded } from "../objects.js";
import type { Vault } from "../sealed/vault.js";
import { numberIn } from "./run-map.js";

const SEGMENTS = "log/batches/";
const FLOORS = "log/floor/";

/** A log of numbered, sealed objects. The floor is the highest name in a folder of its own. */
export class ObjectLogSink implements NumberedLogSink {
  readonly kind = "numbered";
  readonly #vault: Vault;
  #floor = 0;

  constructor(vault: Vault) {
    this.#vault = vault;
  }

  async list(): Promise<readonly number[]> {
    const [numbers, floor] = await Promise.all([this.#numbersIn(SEGMENTS), this.floor()]);
    return numbers.filter((base) => base >= floor);
  }

  create(base: number, bytes: Uint8Array): Promise<"created" | "exists"> {
    return this.#vault.create(SEGMENTS + padded(base), bytes);
  }

  read(base: number): Promise<Uint8Array | undefined> {
    return this.#vault.read(SEGMENTS + padded(base));
  }

  async floor(): Promise<number> {
    const floors = await this.#numbersIn(FLOORS);
    this.#floor = Math.max(this.#floor, ...floors);
    return this.#floor;
  }

  async retire(base: number): Promise<void> {
    await this.#vault.createJson(FLOORS + padded(base), {});
    const floors = await this.#numbersIn(FLOORS);
    // Nothing goes unless the new floor shows, and the highest floor always stays.
    const floor = floors.at(-1) ?? 0;
    for (const [folder, numbers] of [
      [SEGMENTS, await this.#numbersIn(SEGMENTS)],
      [FLOORS, floors],
    ] as const) {
      await this.#vault.objects.delete(
        numbers.filter((each) => each < floor).map((each) => folder + padded(each)),
      );
    }
  }

  async close(): Promise<void> {
    // It holds nothing open.
  }

  async #numbersIn(folder: string): Promise<number[]> {
    return (await this.#vault.objects.list(folder))
      .map(({ name }) => numberIn(name))
      .filter(Number.isInteger);
  }
}
