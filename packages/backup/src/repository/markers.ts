import { isStillOpenError } from "@stillopen/core";
import { type Keys, readAhead, type Vault } from "@stillopen/objects";

// A marker is an object whose name says it all, such as that a log object is withdrawn. Anyone who may
// add objects could make such a name, so one counts only if it opens under the repository's key. The
// seal covers the name.

const PARALLEL_READS = 16;
const MOST_REMEMBERED = 10_000;
const opened = new WeakMap<Keys, Set<string>>();

export interface Markers {
  readonly genuine: readonly string[];
  /** Damaged, or made without the key. */
  readonly doubtful: readonly string[];
  /** Whether any has been deleted since it was listed. What replaced it may not have been listed. */
  readonly outdated: boolean;
}

export async function openMarkers(vault: Vault, names: readonly string[]): Promise<Markers> {
  const known = opened.get(vault.keys) ?? new Set();
  opened.set(vault.keys, known.size < MOST_REMEMBERED ? known : new Set());
  const doubtful: string[] = [];
  const open = async (name: string): Promise<void> => {
    try {
      if (await vault.read(name)) known.add(name);
    } catch (error) {
      if (!isForeign(error)) throw error;
      doubtful.push(name);
    }
  };
  for await (const _ of readAhead(
    names.filter((name) => !known.has(name)),
    PARALLEL_READS,
    open,
  ));
  const genuine = names.filter((name) => known.has(name));
  return {
    genuine,
    doubtful: doubtful.sort(),
    outdated: genuine.length + doubtful.length < names.length,
  };
}

/** The genuine markers that start with a prefix, of those whose names `parse` knows. */
export async function listMarkers<T>(
  vault: Vault,
  prefix: string,
  parse: (name: string) => T | undefined,
): Promise<{ markers: T[]; doubtful: readonly string[] }> {
  for (let listings = 1; ; listings++) {
    const names = (await vault.objects.list(prefix)).flatMap(({ name }) =>
      parse(name) ? [name] : [],
    );
    const { genuine, doubtful, outdated } = await openMarkers(vault, names);
    // One that keeps being listed and cannot be read is gone.
    if (!outdated || listings === 8)
      return { markers: genuine.map((name) => parse(name) as T), doubtful };
  }
}

/** Takes the name back if something that does not open has it. */
export async function writeMarker(vault: Vault, name: string): Promise<void> {
  if ((await vault.createJson(name, {})) === "created") return;
  if ((await openMarkers(vault, [name])).doubtful.length === 0) return;
  await vault.objects.delete([name]);
  await vault.uploadJson(name, {});
}

export function doubtfulMarkerProblem({ objects }: Vault, name: string): string {
  return `Object ${objects.describe(name)} is named like a marker of ours, but is damaged or was made without the key. It is passed over, and can be deleted.`;
}

/** A planted object can also name a planted key. */
function isForeign(error: unknown): boolean {
  return isStillOpenError(
    error,
    "DAMAGED",
    "NOT_ENCRYPTED",
    "WRONG_PASSPHRASE",
    "PASSPHRASE_REQUIRED",
  );
}
