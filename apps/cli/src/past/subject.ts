import type { Repository } from "@stillopen/backup";
import { kindIn } from "@stillopen/backup/internal/readers";
import { isStillOpenError, type Source, type SourceSession } from "@stillopen/core";
import type { Context } from "../context.js";
import { usageError } from "../failure.js";
import { repositoryAt, withRepositoryOf } from "./attached.js";
import { checkNoStoreFlags, type ReadFlags } from "./reading.js";

export const STORE_KIND = "store";

/** What a command reads the past of: a repository, or a live source. */
export interface Subject extends AsyncDisposable {
  readonly of: Repository | Source;
  readonly kind: string;
  /** For the result. */
  readonly from: { readonly source: string } | { readonly repository: string };
  /**
   * Gives the work a live source's repository: the one that was named, or else each attached one until it
   * succeeds. A store tries its own log first, and needs none unless the work says `RETIRED`.
   */
  read<T>(work: (repository: Repository | undefined) => Promise<T>): Promise<T>;
}

/** Looks, and opens nothing of a store. */
export async function kindAt(
  context: Context,
  location: string,
  flags: ReadFlags,
): Promise<string> {
  const plugged = await context.pluginSource(location, flags);
  if (plugged) return plugged.kind;
  if (!(await context.isRepository(location))) return STORE_KIND;
  const { timeline, source } = flags;
  return kindIn(await repositoryAt(context, location), {
    timeline,
    source,
    signal: context.signal,
  });
}

export async function openSubject(
  context: Context,
  location: string,
  flags: ReadFlags,
): Promise<Subject> {
  const plugged = await context.pluginSource(location, flags);
  if (!plugged && (await context.isRepository(location))) {
    checkNoStoreFlags(flags);
    const [of, kind] = [
      await repositoryAt(context, location),
      await kindAt(context, location, flags),
    ];
    await context.locations.loadKind(kind);
    return {
      of,
      kind,
      from: { repository: of.location },
      read: (work) => work(undefined),
      [Symbol.asyncDispose]: () => of.close(),
    };
  }
  if (flags.timeline !== undefined || flags.source !== undefined) {
    throw usageError(
      "A live source has one history, so --timeline and --source are for a repository.",
      "Give the repository in its place.",
    );
  }
  if (plugged) {
    // Held throughout, since each first session starts a follower, which reads the whole database.
    let session: SourceSession | undefined;
    return {
      of: plugged,
      kind: plugged.kind,
      from: { source: plugged.location },
      async read(work) {
        session ??= await plugged.openSession("watch");
        const found = await withRepositoryOf(context, plugged, flags.repository, async (each) => ({
          value: await work(each),
        }));
        return found ? found.value : work(undefined);
      },
      [Symbol.asyncDispose]: async () => session?.close(),
    };
  }
  const store = await context.openStore(location, flags, { readOnly: true });
  return {
    of: store,
    kind: STORE_KIND,
    from: { source: store.location },
    read: (work) =>
      work(undefined).catch(async (error) => {
        if (!isStillOpenError(error, "RETIRED", "REPOSITORY_NOT_FOUND")) throw error;
        return (
          (await withRepositoryOf(context, store, flags.repository, work)) ?? Promise.reject(error)
        );
      }),
    [Symbol.asyncDispose]: () => store.close(),
  };
}
