// A request to a bucket that has timed out can still take effect later. If a replacement gave the new store's
// objects the old one's names, a late delete could take one of them. So the new store stays in the folder that
// it was restored to, its home, and a pointer says which that is. No name is ever used for two stores.
import type { Driver, ListOptions, ObjectInfo, ObjectStore } from "@stillopen/core";
import { HOME_POINTER, SWAP_MARKERS, subfolderOf } from "@stillopen/objects/internal";

/** A marker or a pointer, with the name of the folder that the old store went to, and the new home's number. */
const NUMBERED = /^swap\/(replaced-\w+-\w+)-for-(\d+)/;

export interface Home {
  /** 0 at the top, and one more with each replacement. */
  readonly number: number;
  readonly folder: string | undefined;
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
  #first: Promise<Home> | undefined;
  #found: { readonly home: Home; readonly objects: ObjectStore } | undefined;

  /** Undefined for a driver that moves files, or keeps more than objects. Its stores are always at the top. */
  static of(top: Driver): HomeFinder | undefined {
    const isPlain = !(top.move || top.openStorage || top.openLogSink || top.openCoordinator);
    return isPlain ? new HomeFinder(top) : undefined;
  }

  private constructor(top: Driver) {
    this.#top = top;
    const at = (name: string, options: ListOptions): ObjectStore | Promise<ObjectStore> =>
      name.startsWith(SWAP_MARKERS) ? top.objects : (this.#found?.objects ?? this.#find(options));
    const listMarkers = (options: ListOptions): Promise<ObjectInfo[]> => this.#markers(options);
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
      async *list(prefix, options) {
        if (prefix.startsWith(SWAP_MARKERS))
          yield* (await listMarkers(options)).filter(({ name }) => name.startsWith(prefix));
        else yield* (await at(prefix, options)).list(prefix, options);
      },
    };
    const fingerprint = async (name: string): Promise<string> =>
      (await top.fingerprint?.(this.home?.folder ? `${this.home.folder}/${name}` : name)) ?? "";
    this.driver = { location: top.location, remote: top.remote, objects, fingerprint };
  }

  /** Undefined until a request has been made. */
  get home(): Home | undefined {
    return this.#found?.home;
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
    const look = async (): Promise<Home> => {
      for await (const each of this.#top.objects.list(SWAP_MARKERS, { signal, onProgress }))
        listed.push(each);
      const home = homeAmong(listed.map(({ name }) => name));
      const { objects } = home.folder ? subfolderOf(this.#top, home.folder) : this.#top;
      this.#found ??= { home, objects };
      return home;
    };
    const looking = look();
    if (!this.#found) this.#first = looking;
    const { number } = await looking;
    return listed.filter(
      ({ name }) =>
        HOME_POINTER.test(name) || Number(NUMBERED.exec(name)?.[2] ?? Infinity) > number,
    );
  }
}

/** What the pointers among these names say. */
export function homeAmong(names: readonly string[]): Home {
  let home: Home = { number: 0, folder: undefined };
  for (const name of names.filter((each) => HOME_POINTER.test(each)).sort()) {
    const [, aside, number] = NUMBERED.exec(name) ?? [];
    if (aside && Number(number) > home.number)
      home = { number: Number(number), folder: homeFolderOf(aside) };
  }
  return home;
}
