import { isStillOpenError, StillOpenError } from "@stillopen/core";
import { shown } from "./repository/sources.js";

export interface SourceFailure {
  readonly source: string;
  readonly error: StillOpenError;
}

export interface Outcomes<Result> {
  /** In the order of the sources. */
  readonly results: Result[];
  readonly failures: SourceFailure[];
}

/** Does the same work for many sources, a few at a time. One that fails keeps no other from its turn. */
export async function forEachSource<Item, Result>(
  items: readonly Item[],
  atOnce: number,
  nameOf: (item: Item) => string,
  work: (item: Item) => Promise<Result>,
): Promise<Outcomes<Result>> {
  const [done, failures] = [items.map((): Result[] => []), [] as SourceFailure[]];
  const queue = items.entries();
  let fatal: { error: unknown } | undefined;
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) {
      try {
        if (!fatal) done[index]?.push(await work(item));
      } catch (error) {
        // Each of the rest would only wait for the same end.
        if (!isStillOpenError(error) || isStillOpenError(error, "ABORTED", "UNAVAILABLE"))
          fatal ??= { error };
        else failures.push({ source: nameOf(item), error });
      }
    }
  };
  await Promise.all(Array.from({ length: atOnce }, worker));
  if (fatal) throw fatal.error;
  return { results: done.flat(), failures };
}

/** Damage comes first, since it decides the exit code. `details.results` has what was done for the rest. */
export function throwIfAnyFailed({ results, failures }: Outcomes<unknown>): void {
  const first = failures.find(({ error }) => error.code === "DAMAGED") ?? failures[0];
  if (!first) return;
  const { source, error } = first;
  if (results.length === 0 && failures.length === 1) throw error;
  const others = failures.flatMap((each) => (each === first ? [] : [each.source]));
  const also = others.length > 0 ? ` These failed too: ${shown(others)}.` : "";
  throw new StillOpenError(
    error.code,
    `Source ${JSON.stringify(source)} failed. ${error.message}${also} ${results.length} of ${results.length + failures.length} succeeded.`,
    {
      cause: error,
      hint: error.hint,
      details: {
        ...error.details,
        results,
        failures: failures.map(({ source, error: { code, message } }) => ({
          source,
          code,
          message,
        })),
      },
    },
  );
}
