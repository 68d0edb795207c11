/** Compaction merges the objects below this size. */
export const SMALL_LOG_BYTES = 256 * 1024;
const MOST_BYTES = { each: 8 * 2 ** 20, ofFleet: 32 * 2 ** 20 };

/** The small log objects that this process has just shipped, so that compaction need not download them. */
export class RecentLog {
  #sealed = new Map<string, Buffer>();
  #bytes = 0;
  readonly #sourceCount: () => number;

  constructor(sourceCount: () => number = () => 1) {
    this.#sourceCount = sourceCount;
  }

  add(name: string, sealed: Uint8Array): void {
    const most = Math.min(MOST_BYTES.each, MOST_BYTES.ofFleet / this.#sourceCount());
    if (sealed.length >= SMALL_LOG_BYTES || this.#bytes + sealed.length > most) return;
    // A copy from Node's pool would keep the whole 8 KiB that it was cut from.
    this.#sealed.set(name, Buffer.from(new Uint8Array(sealed).buffer));
    this.#bytes += sealed.length;
  }

  /** Hands over all that it has, by name. */
  take(): ReadonlyMap<string, Buffer> {
    const taken = this.#sealed;
    [this.#sealed, this.#bytes] = [new Map(), 0];
    return taken;
  }
}
