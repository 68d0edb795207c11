import { isStillOpenError, type ObjectInfo } from "@stillopen/core";
import { type Keys, randomId, readAhead, type Vault } from "@stillopen/objects";
import * as v from "valibot";

// Manifests, marks and removal records are small, many, and never change. A handle reads each once, and
// a bundle has many in one object. Both only save reads: a listing says what exists (invariant 9).

export const BUNDLES = "bundles/";
const BUNDLE = /^bundles\/[a-z]+-[0-9a-f]{16}$/;
/** Fewer are as quickly read one by one. */
const WORTH_A_BUNDLE = 48;
const MOST_IN_A_BUNDLE = 1024;
const PARALLEL_READS = 16;

/** The name, stored size and contents of each object. */
const bundleSchema = v.array(v.tuple([v.string(), v.number(), v.unknown()]));

/** What came of reading the objects of a listing. One that is in neither has been deleted since. */
export interface Contents<T> {
  readonly values: ReadonlyMap<string, T>;
  /** Damaged, or made without the key. */
  readonly failures: ReadonlyMap<string, Error>;
}

/** Reads the objects of one kind. */
export class SmallObjects<T> {
  readonly #prefix: string;
  readonly #schema: v.GenericSchema<unknown, T>;
  readonly #isFailure: (error: unknown) => boolean;
  /** By the keys that opened them, so that it lasts as long as a handle has that repository. */
  readonly #known = new WeakMap<Keys, Map<string, T>>();

  /** An error that is no `isFailure` says nothing of the object, and is thrown. */
  constructor(
    kind: string,
    schema: v.GenericSchema<unknown, T>,
    isFailure: (error: unknown) => boolean,
  ) {
    this.#prefix = `${BUNDLES}${kind}-`;
    this.#schema = schema;
    this.#isFailure = isFailure;
  }

  /** `listed` is all that there is under the prefix `within`. With `afresh`, each object itself is read. */
  async read(
    vault: Vault,
    within: string,
    listed: readonly ObjectInfo[],
    afresh = false,
  ): Promise<Contents<T>> {
    const known = this.#known.get(vault.keys) ?? new Map<string, T>();
    this.#known.set(vault.keys, known);
    const values = new Map<string, T>();
    for (const { name } of afresh ? [] : listed)
      if (known.has(name)) values.set(name, known.get(name) as T);
    const lacking = (): ObjectInfo[] => listed.filter(({ name }) => !values.has(name));
    if (!afresh && listed.length - values.size >= WORTH_A_BUNDLE)
      await this.#fromBundles(vault, lacking(), values);

    const failures = new Map<string, Error>();
    const load = async ({ name }: ObjectInfo): Promise<void> => {
      try {
        const value = await vault.readJson(name, this.#schema);
        if (value !== undefined) values.set(name, value);
      } catch (error) {
        if (!this.#isFailure(error)) throw error;
        failures.set(name, error as Error);
      }
    };
    for await (const _ of readAhead(lacking(), PARALLEL_READS, load));
    for (const name of known.keys())
      if (name.startsWith(within) && !values.has(name)) known.delete(name);
    for (const [name, value] of values) known.set(name, value);
    return { values, failures };
  }

  /**
   * Bundles those of the `listed` objects that no bundle has, if they are enough. With `mayDelete`, it
   * also replaces the bundles that are damaged or have something which is gone, so that nothing of a
   * pruned backup stays. `listed` is all that there is of this kind.
   */
  async bundle(vault: Vault, listed: readonly ObjectInfo[], mayDelete: boolean): Promise<void> {
    if (listed.length < WORTH_A_BUNDLE && !mayDelete) return;
    const sizes = new Map(listed.map(({ name, size }) => [name, size]));
    const [bundled, stale] = [new Set<string>(), [] as string[]];
    for await (const { name, entries } of this.#bundles(vault)) {
      const isStale = !entries?.every(
        ([each, size]) => sizes.get(each) === size && !bundled.has(each),
      );
      if (isStale && mayDelete) stale.push(name);
      else for (const [each] of entries ?? []) bundled.add(each);
    }
    const loose = listed.filter(({ name }) => !bundled.has(name));
    if (loose.length >= WORTH_A_BUNDLE) {
      const { values } = await this.read(vault, "", listed);
      const entries = loose.flatMap(({ name, size }) =>
        values.has(name) ? [[name, size, values.get(name)]] : [],
      );
      while (entries.length >= WORTH_A_BUNDLE)
        await vault.createJson(this.#prefix + randomId(), entries.splice(0, MOST_IN_A_BUNDLE));
    }
    await vault.objects.delete(stale);
  }

  async #fromBundles(
    vault: Vault,
    wanted: readonly ObjectInfo[],
    values: Map<string, T>,
  ): Promise<void> {
    const sizes = new Map(wanted.map(({ name, size }) => [name, size]));
    for await (const { entries } of this.#bundles(vault)) {
      for (const [name, size, value] of entries ?? []) {
        const listedSize = sizes.get(name);
        if (listedSize !== size && !Number.isNaN(listedSize)) continue;
        const parsed = v.safeParse(this.#schema, value);
        if (parsed.success) values.set(name, parsed.output);
      }
    }
  }

  /** One that does not open has no entries. */
  async *#bundles(vault: Vault) {
    const listed = (await vault.objects.list(this.#prefix)).filter(({ name }) => BUNDLE.test(name));
    yield* readAhead(listed, PARALLEL_READS, async ({ name }) => ({
      name,
      entries: await vault.readJson(name, bundleSchema).catch((error) => {
        if (!doesNotOpen(error)) throw error;
      }),
    }));
  }
}

/** Whether an error says that an object is damaged or planted. A planted one can name a planted key. */
export function doesNotOpen(error: unknown): boolean {
  return isStillOpenError(
    error,
    "DAMAGED",
    "NOT_ENCRYPTED",
    "WRONG_PASSPHRASE",
    "PASSPHRASE_REQUIRED",
  );
}

export function isDamage(error: unknown): boolean {
  return isStillOpenError(error, "DAMAGED");
}
