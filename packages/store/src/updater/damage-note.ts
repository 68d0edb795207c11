import { type Coordinator, isStillOpenError } from "@stillopen/core";

/** The topic on which any handle says that it has met damaged records. Empty once they are mended. */
export const DAMAGE = "damage";

/** Keeps word of damage in a driver's own storage, where `status` finds it from any process. */
export class DamageNote {
  readonly #coordinator: Coordinator | undefined;
  #posting: Promise<void> | undefined;

  /** Without a coordinator it notes nothing. */
  constructor(coordinator: Coordinator | undefined) {
    this.#coordinator = coordinator;
  }

  /** Throws the error on. */
  readonly met = (error: unknown): never => {
    if (isStillOpenError(error, "DAMAGED")) {
      const text = `Damage was met at ${new Date().toISOString()}. ${error.message}`;
      this.#posting ??= this.#coordinator
        ?.post(DAMAGE, text, { durable: true })
        // The caller gets the error all the same, and the next one to meet it tries again.
        .catch(() => {})
        .finally(() => {
          this.#posting = undefined;
        });
    }
    throw error;
  };

  async read(): Promise<string | undefined> {
    await this.settle();
    return (await this.#coordinator?.peek(DAMAGE)) || undefined;
  }

  /** Leaves it if it no longer says `text`: more damage was met meanwhile. */
  async clear(text: string): Promise<void> {
    if ((await this.read()) === text) await this.#coordinator?.post(DAMAGE, "", { durable: true });
  }

  async settle(): Promise<void> {
    await this.#posting;
  }
}
