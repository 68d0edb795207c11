import { idSchema, locationGone, type NumberedLogSink, padded } from "@stillopen/core/internal";
import * as v from "valibot";
import { randomId } from "../random-id.js";
import type { Vault } from "../sealed/vault.js";
import { numberIn } from "./run-map.js";

const SEGMENTS = "log/batches/";
const FLOORS = "log/floor/";
/** Where an ObjectLogSink keeps its objects. */
export const LOG_FOLDERS: readonly string[] = [SEGMENTS, FLOORS];
/** Shows, in every look at the floor, that the location has not been emptied for another store. */
const SIGN = `${FLOORS}of-`;
/**
 * A listing is no snapshot: it can miss both an object that is new and one that is being deleted.
 * So a floor stays until this many are above it, and no listing finds the folder between two.
 */
const FLOORS_KEPT = 16;

/** A log of numbered, sealed objects. The floor is the highest name in a folder of its own. */
export class ObjectLogSink implements NumberedLogSink {
  readonly kind = "numbered";
  readonly #vault: Vault;
  #floor = 0;
  #sign: string | undefined;
  /** The segment that beat ours, which its loser is about to ask for. */
  #rival: { readonly base: number; readonly bytes: Uint8Array } | undefined;

  constructor(vault: Vault) {
    this.#vault = vault;
  }

  /** For a new log. */
  async start(): Promise<void> {
    await this.#vault.createJson(SIGN + randomId(), {});
  }

  async list(): Promise<readonly number[]> {
    const [numbers, floor] = await Promise.all([this.#numbersIn(SEGMENTS), this.floor()]);
    return numbers.filter((base) => base >= floor);
  }

  async create(base: number, bytes: Uint8Array): Promise<"created" | "exists"> {
    const { won, stored } = await this.#vault.race(SEGMENTS + padded(base), bytes);
    this.#rival = stored && { base, bytes: stored };
    return won ? "created" : "exists";
  }

  async read(base: number): Promise<Uint8Array | undefined> {
    const rival = this.#rival;
    this.#rival = undefined;
    if (rival?.base === base) return rival.bytes;
    return this.#vault.read(SEGMENTS + padded(base));
  }

  async floor(): Promise<number> {
    const names = await this.#vault.objects.ownNames(FLOORS);
    this.#sign ??= names.find((name) => v.is(idSchema, name.replace(SIGN, "")));
    if (this.#sign && !names.includes(this.#sign))
      throw locationGone(this.#vault.objects.driver.location);
    const floors = names.map(numberIn).filter(Number.isInteger);
    this.#floor = Math.max(this.#floor, ...floors);
    return this.#floor;
  }

  async retire(base: number): Promise<void> {
    await this.#vault.createJson(FLOORS + padded(base), {});
    const floors = await this.#numbersIn(FLOORS);
    // Nothing goes unless the new floor shows.
    const floor = floors.at(-1) ?? 0;
    const segments = (await this.#numbersIn(SEGMENTS)).filter((each) => each < floor);
    await this.#vault.objects.delete([
      ...segments.map((each) => SEGMENTS + padded(each)),
      ...floors.slice(0, -FLOORS_KEPT).map((each) => FLOORS + padded(each)),
    ]);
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
