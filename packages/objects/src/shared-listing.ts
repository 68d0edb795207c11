import type { ObjectInfo } from "@stillopen/core";

/** One request on any service. Past this, listing the folders one by one is quicker. */
const MOST_OBJECTS = 500;

export interface ListingPlan {
  /** The folders that will be listed. One that is named twice is answered twice, and after that listed by itself. */
  readonly folders: readonly string[];
  /** Whether the location holds what the plan was made for. If not, the plan is dropped. */
  isAsExpected(names: readonly string[]): boolean;
}

/**
 * Answers the listings of several folders from one of the whole location. Each answer is as old as that
 * listing, so its user calls `forget` after whatever a later listing has to follow.
 */
export class SharedListing {
  readonly #plan: ListingPlan;
  readonly #listAll: (limit: number) => Promise<ObjectInfo[]>;
  #folders: string[];
  #all: Promise<ObjectInfo[] | undefined> | undefined;

  constructor(plan: ListingPlan, listAll: (limit: number) => Promise<ObjectInfo[]>) {
    this.#plan = plan;
    this.#listAll = listAll;
    this.#folders = [...plan.folders];
  }

  /** Undefined if the folder has to be listed by itself. */
  async take(folder: string): Promise<ObjectInfo[] | undefined> {
    const index = this.#folders.indexOf(folder);
    if (index < 0) return undefined;
    this.#folders.splice(index, 1);
    this.#all ??= this.#list();
    return (await this.#all)?.filter(({ name }) => name.startsWith(folder));
  }

  forget(): void {
    this.#all = undefined;
  }

  async #list(): Promise<ObjectInfo[] | undefined> {
    const all = await this.#listAll(MOST_OBJECTS);
    if (all.length < MOST_OBJECTS && this.#plan.isAsExpected(all.map(({ name }) => name)))
      return all;
    this.#folders = [];
    return undefined;
  }
}
