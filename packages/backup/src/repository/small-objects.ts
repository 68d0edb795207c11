import { isStillOpenError, type ObjectInfo } from "@stillopen/core";
import { type Keys, randomId, readAhead, type Vault } from "@stillopen/objects/internal";
import * as v from "valibot";

// Manifests, marks and removal records are small, many, and never change. A handle reads each once, and
// a bundle has many in one object. Both only save reads: a listing says what exists (invariant 9).

const BUNDLES = "bundles/";
/** The number is that of the objects in it. */
const BUNDLE = /^bundles\/[a-z]+-(\d{1,4})-[0-9a-f]{16}$/;
/** Fewer are as quickly read one by one. */
const WORTH_A_BUNDLE = 48;
const MOST_IN_A_BUNDLE = 1024;
const PARALLEL_READS = 48;

/** The name and the contents of each object. */
const bundleSchema = v.array(v.tuple([v.string(), v.unknown()]));

type Named = Pick<ObjectInfo, "name">;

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
    listed: readonly Named[],
    afresh = false,
  ): Promise<Contents<T>> {
    const known = this.#known.get(vault.keys) ?? new Map<string, T>();
    this.#known.set(vault.keys, known);
    const values = new Map<string, T>();
    for (const { name } of afresh ? [] : listed)
      if (known.has(name)) values.set(name, known.get(name) as T);
    const lacking = (): Named[] => listed.filter(({ name }) => !values.has(name));
    if (!afresh && listed.length - values.size >= WORTH_A_BUNDLE)
      await this.#fromBundles(vault, lacking(), values);

    const failures = new Map<string, Error>();
    const load = async ({ name }: Named): Promise<void> => {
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
  async bundle(vault: Vault, listed: readonly Named[], mayDelete: boolean): Promise<void> {
    if (listed.length < WORTH_A_BUNDLE && !mayDelete) return;
    const bundles = await this.#listBundles(vault);
    const count = bundles.reduce((sum, name) => sum + Number(BUNDLE.exec(name)?.[1]), 0);
    if (listed.length - count < WORTH_A_BUNDLE && !mayDelete) return;

    const loose = new Set(listed.map(({ name }) => name));
    const stale: string[] = [];
    for await (const { name, entries } of readBundles(vault, bundles)) {
      if (mayDelete && !entries?.every(([each]) => loose.has(each))) stale.push(name);
      else for (const [each] of entries ?? []) loose.delete(each);
    }
    if (loose.size >= WORTH_A_BUNDLE) {
      const entries = [...(await this.read(vault, "", listed)).values].filter(([name]) =>
        loose.has(name),
      );
      while (entries.length >= WORTH_A_BUNDLE) {
        const some = entries.splice(0, MOST_IN_A_BUNDLE);
        await vault.createJson(`${this.#prefix}${some.length}-${randomId()}`, some);
      }
    }
    await vault.objects.delete(stale);
  }

  async #fromBundles(
    vault: Vault,
    wanted: readonly Named[],
    values: Map<string, T>,
  ): Promise<void> {
    const names = new Set(wanted.map(({ name }) => name));
    for await (const { entries } of readBundles(vault, await this.#listBundles(vault))) {
      for (const [name, value] of entries ?? []) {
        const parsed = names.has(name) ? v.safeParse(this.#schema, value) : undefined;
        if (parsed?.success) values.set(name, parsed.output);
      }
    }
  }

  async #listBundles(vault: Vault): Promise<string[]> {
    const listed = await vault.objects.listPart(this.#prefix, { namesOnly: true });
    return listed.flatMap(({ name }) => (BUNDLE.test(name) ? [name] : []));
  }
}

/** One that does not open has no entries. */
function readBundles(vault: Vault, names: readonly string[]) {
  return readAhead(names, PARALLEL_READS, async (name) => ({
    name,
    entries: await vault.readJson(name, bundleSchema).catch((error) => {
      if (!doesNotOpen(error)) throw error;
    }),
  }));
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
