import { conditions } from "../suites/objects/conditions.js";

export interface Verdict {
  /** Whether every case passed. */
  readonly passed: boolean;
  readonly fitFor: readonly ("repository" | "store")[];
  /** The same, as a sentence to show. */
  readonly verdict: string;
}

interface Outcome {
  readonly suite: string;
  readonly name: string;
  readonly ok: boolean;
}

export function verdictOn(location: string, cases: readonly Outcome[]): Verdict {
  const failed = cases.filter(({ ok }) => !ok);
  if (failed.length === 0) {
    const verdict = `${location} will do for a repository and for a store.`;
    return { passed: true, fitFor: ["repository", "store"], verdict };
  }
  if (failed.every(({ suite, name }) => suite === "ObjectStore" && name in conditions)) {
    const verdict = `${location} does not honour conditional writes. It will do for a repository, but not for a store.`;
    return { passed: false, fitFor: ["repository"], verdict };
  }
  const verdict = `${location} failed ${failed.length} of ${cases.length} cases. Trust it with neither a repository nor a store.`;
  return { passed: false, fitFor: [], verdict };
}
