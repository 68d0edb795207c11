import { inOrder, type Match, type Observation, type Observer } from "@stillopen/core/internal";
import { wait } from "@stillopen/objects/internal";
import { observe } from "../sources/observe.js";
import type { OpenSource } from "../sources/open-source.js";

/** Another try comes with the next shipment. */
const TRIES = 5;
/** A database that does not answer must not keep the files from being shipped. */
const ANSWER_WITHIN_MS = 5000;

/** Has the folders of one `protect` note, in their commits, the positions of its databases that they go with. */
export class Matcher {
  readonly #databases = new Set<OpenSource>();
  readonly #folders = new Map<OpenSource, Observation | undefined>();
  readonly #inOrder = inOrder();

  /** Returns the session to use in its place. A folder's `head` then makes such a commit. */
  join(session: OpenSource): OpenSource {
    const close = (): Promise<void> => {
      for (const all of [this.#databases, this.#folders]) all.delete(session);
      return session.close();
    };
    if (!session.observer) {
      this.#databases.add(session);
      return { ...session, close };
    }
    this.#folders.set(session, undefined);
    const missing = (): readonly string[] => this.#folders.get(session)?.missing ?? [];
    return { ...session, close, missing, head: () => this.#inOrder(() => this.#headOf(session)) };
  }

  /** All folders look at once, so that they name the same positions. One that fails must not stop the others. */
  async #headOf(asking: OpenSource): Promise<number> {
    const all = [...new Set([asking, ...this.#folders.keys()])].sort((a, b) =>
      a.timeline < b.timeline ? -1 : 1,
    );
    const together =
      this.#databases.size > 0 &&
      all.length > 1 &&
      (await this.#observe(all).catch(() => undefined));
    const seen = together ? together[all.indexOf(asking)] : (await this.#observe([asking]))[0];
    return (seen as Observation).position;
  }

  async #observe(folders: readonly OpenSource[]): Promise<Observation[]> {
    const observers = folders.map(({ observer }) => observer as Observer);
    const seen = await observe(
      observers,
      this.#databases.size > 0 ? () => this.#positions() : undefined,
      TRIES,
    );
    for (const [index, folder] of folders.entries())
      if (this.#folders.has(folder)) this.#folders.set(folder, seen[index]);
    return seen;
  }

  async #positions(): Promise<Match | undefined> {
    const [positions, answered] = [{} as Match, new AbortController()];
    const ask = async ({ timeline, head }: OpenSource): Promise<void> => {
      positions[timeline] = await head();
    };
    await Promise.race([
      Promise.allSettled([...this.#databases].map(ask)),
      wait(ANSWER_WITHIN_MS, answered.signal),
    ]);
    answered.abort();
    return Object.keys(positions).length > 0 ? { ...positions } : undefined;
  }
}
