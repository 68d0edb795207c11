import { inOrder, StillOpenError } from "@stillopen/core/internal";
import type { Vault } from "../sealed/vault.js";
import { Registers } from "./registers.js";

export const HINT_FOLDER = "log/hints/";

/** Hints are read, and passing ones written, at most this often. */
const FRESH_MS = 1000;
const DURABLE_TRIES = 20;
/** So that a post which goes by a listing of a moment ago finds its serial taken, and not deleted again. */
const SERIALS_KEPT = 32;

/** Hints as registers. Only a durable post, and the first peek, wait for the service. */
export class Hints {
  readonly #registers: Registers;
  /** This handle's latest posts, until they are written. */
  readonly #unsent = new Map<string, string>();
  readonly #inOrder = inOrder();
  #readAt: number | undefined;
  /** When the last reading began that has ended well. */
  #listedAt = Number.NEGATIVE_INFINITY;
  #reading: Promise<unknown> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(vault: Vault) {
    this.#registers = new Registers(vault, HINT_FOLDER, { kept: SERIALS_KEPT });
  }

  post(topic: string, hint: string): void {
    this.#unsent.set(topic, hint);
    if (!this.#timer) this.#sendAndRest();
  }

  postDurably(topic: string, hint: string): Promise<void> {
    this.#unsent.delete(topic);
    return this.#inOrder(async () => {
      for (let tries = 0; tries < DURABLE_TRIES; tries++) {
        if (await this.#write(topic, hint, tries === 0)) return;
      }
      throw new StillOpenError("UNAVAILABLE", `Others kept posting on "${topic}".`);
    });
  }

  async peek(topic: string): Promise<string | undefined> {
    if (this.#readAt === undefined) {
      await this.#readAll();
      this.#readAt = performance.now();
    } else if (performance.now() - this.#readAt > FRESH_MS) {
      this.#readAt = performance.now();
      this.#reading = this.#readAll().catch(() => {});
    }
    return this.#unsent.get(topic) ?? this.#registers.known(topic)?.text ?? undefined;
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    await Promise.all([this.#send(), this.#reading]);
    await this.#registers.idle();
  }

  async #readAll(): Promise<void> {
    const startedAt = performance.now();
    await this.#registers.readAll();
    this.#listedAt = startedAt;
  }

  #sendAndRest(): void {
    void this.#send();
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      if (this.#unsent.size > 0) this.#sendAndRest();
    }, FRESH_MS).unref();
  }

  /** A passing hint may be lost, so this never fails. */
  #send(): Promise<void> {
    return this.#inOrder(async () => {
      for (const [topic, hint] of [...this.#unsent]) {
        await this.#write(topic, hint, false).catch(() => {});
        if (this.#unsent.get(topic) === hint) this.#unsent.delete(topic);
      }
    });
  }

  /** Undefined if another post came first. */
  async #write(topic: string, hint: string, mayGuess: boolean): Promise<unknown> {
    if (!mayGuess || performance.now() - this.#listedAt > FRESH_MS) await this.#readAll();
    return this.#registers.write(topic, (this.#registers.known(topic)?.serial ?? 0) + 1, hint);
  }
}
