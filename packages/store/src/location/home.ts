// A request to a bucket that has timed out can still take effect later. If a replacement gave the new store's
// objects the old one's names, a late delete could take one of them. So the new store stays in the folder that
// it was restored to, its home, and a pointer says which that is. No name is ever used for two stores.
import type { Driver, ListOptions, ObjectInfo, ObjectStore } from "@stillopen/core";
import { HOME_POINTER, SWAP_MARKERS, subfolderOf } from "@stillopen/objects/internal";

/** A marker or a pointer, with the name of the folder that the old store went to, and the new home's number. */
const NUMBERED = /^swap\/(replaced-\w+-\w+)-for-(\d+)/;

/** A listing of the whole location that is no longer than this also shows the home. */
const SHORT_LISTING = 1000;

export interface Home {
  /** 0 at the top, and one more with each replacement. */
  readonly number: number;
  readonly folder: string | undefined;
}

interface Found {
  readonly home: Home;
  readonly objects: ObjectStore;
}

export const HOMES = /^live-\d{8}t\d{6}z-[0-9a-f]{4}\//;

/** The home of the store that takes the place of one which is set aside under this name. */
export function homeFolderOf(aside: string): string {
  return aside.replace("replaced-", "live-");
}

/** Finds the home of the store at a location, once. A handle never follows a replacement to the next. */
export class HomeFinder {
  /** The location, with every name but those of markers and pointers taken to be within the home. */
  readonly driver: Driver;
  readonly #top: Driver;
  #first: Promise<void> | undefined;
  #found: Found | undefined;

  /** Undefined for a driver that moves files, or keeps more than objects. Its stores are always at the top. */
  static of(top: Driver): HomeFinder | undefined {
    const isPlain = !(top.move || top.openStorage || top.openLogSink || top.openCoordinator);
    return isPlain ? new HomeFinder(top) : undefined;
  }

  private constructor(top: Driver) {
    this.#top = top;
    const at = (name: string, options: ListOptions): ObjectStore | Promise<ObjectStore> =>
      name.startsWith(SWAP_MARKERS) ? top.objects : (this.#found?.objects ?? this.#find(options));
    const objects: ObjectStore = {
      keepsNoBytes: top.objects.keepsNoBytes,
      create: async (name, bytes, options) =>
        (await at(name, options)).create(name, bytes, options),
      stat: async (name, options) => (await at(name, options)).stat(name, options),
      delete: async (names, options) => (await at(names[0] ?? "", options)).delete(names, options),
      read: async (name, options) => {
        if (this.#found) return (await at(name, options)).read(name, options);
        // Most stores are at the top, so this saves them a round trip.
        const [bytes, home] = await Promise.all([
          top.objects.read(name, options),
          at(name, options),
        ]);
        return home === top.objects ? bytes : home.read(name, options);
      },
      list: (prefix, options) => this.#list(prefix, options),
    };
    const fingerprint = async (name: string): Promise<string> =>
      (await top.fingerprint?.(this.home?.folder ? `${this.home.folder}/${name}` : name)) ?? "";
    this.driver = { location: top.location, remote: top.remote, objects, fingerprint };
  }

  /** Undefined until a request has been made. */
  get home(): Home | undefined {
    return this.#found?.home;
  }

  /** A listing of everything has the markers too, as it would at the top. */
  async *#list(prefix: string, options: ListOptions): AsyncGenerator<ObjectInfo> {
    const top = this.#top.objects;
    if (prefix.startsWith(SWAP_MARKERS))
      return yield* (await this.#markers(options)).filter(({ name }) => name.startsWith(prefix));
    if (prefix === "" && !this.#found && options.after === undefined) {
      const some: ObjectInfo[] = [];
      for await (const each of top.list("", options)) if (some.push(each) > SHORT_LISTING) break;
      if (some.length <= SHORT_LISTING && this.#settle(some).objects === top) return yield* some;
    }
    const objects = this.#found?.objects ?? (await this.#find(options));
    if (prefix === "" && objects !== top)
      yield* (await this.#markers(options)).filter(({ name }) => !HOME_POINTER.test(name));
    yield* objects.list(prefix, options);
  }

  /** Takes the home that a listing shows, unless one has been found already. */
  #settle(listed: readonly ObjectInfo[]): Found {
    if (this.#found) return this.#found;
    const home = homeAmong(listed);
    const { objects } = home.folder ? subfolderOf(this.#top, home.folder) : this.#top;
    this.#found = { home, objects };
    return this.#found;
  }

  async #find({ signal, onProgress }: ListOptions): Promise<ObjectStore> {
    // Another request's failure may have been its own signal's doing.
    await this.#first?.catch(() => {});
    if (!this.#found) await this.#markers({ signal, onProgress });
    return this.#found?.objects as ObjectStore;
  }

  /** The pointers, and the markers of swaps that have not ended. A late write can bring back one that has. */
  async #markers({ signal, onProgress }: ListOptions): Promise<ObjectInfo[]> {
    const listed: ObjectInfo[] = [];
    const look = async (): Promise<void> => {
      for await (const each of this.#top.objects.list(SWAP_MARKERS, { signal, onProgress }))
        listed.push(each);
      this.#settle(listed);
    };
    const looking = look();
    if (!this.#found) this.#first = looking;
    await looking;
    const { number } = homeAmong(listed);
    return listed.filter(
      ({ name }) =>
        HOME_POINTER.test(name) || Number(NUMBERED.exec(name)?.[2] ?? Infinity) > number,
    );
  }
}

/** What the pointers in a listing say. */
export function homeAmong(listed: readonly ObjectInfo[]): Home {
  let home: Home = { number: 0, folder: undefined };
  const names = listed.map(({ name }) => name);
  for (const name of names.filter((each) => HOME_POINTER.test(each)).sort()) {
    const [, aside, number] = NUMBERED.exec(name) ?? [];
    if (aside && Number(number) > home.number)
      home = { number: Number(number), folder: homeFolderOf(aside) };
  }
  return home;
}
