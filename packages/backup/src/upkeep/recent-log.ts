/** Compaction merges the objects below this size. */
export const SMALL_LOG_BYTES = 256 * 1024;
const MOST_BYTES = 8 * 2 ** 20;

/** The small log objects that this process has just shipped, so that compaction need not download them. */
export class RecentLog {
  #sealed = new Map<string, Buffer>();
  #bytes = 0;

  add(name: string, sealed: Uint8Array): void {
    if (sealed.length >= SMALL_LOG_BYTES || this.#bytes + sealed.length > MOST_BYTES) return;
    this.#sealed.set(name, Buffer.from(sealed));
    this.#bytes += sealed.length;
  }

  /** Hands over all that it has, by name. */
  take(): ReadonlyMap<string, Buffer> {
    const taken = this.#sealed;
    [this.#sealed, this.#bytes] = [new Map(), 0];
    return taken;
  }
}
