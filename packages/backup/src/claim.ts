import { keyOf } from "./location-key.js";
import type { OpenSource } from "./sources/open-source.js";

// A copy of a source's files has the source's identity and notes. Until it writes to a repository,
// nothing says whether it was moved or is a second copy, so it gets no benefit of the doubt.

const folderOf = (repository: string): string => `claims/${repository}-`;

async function claimsOf(
  session: OpenSource,
  ids: readonly string[],
): Promise<{ own: string; all: string[] } | undefined> {
  if (!session.fingerprint) return undefined;
  const own = folderOf(ids[0] as string) + keyOf(await session.fingerprint());
  const all = await Promise.all(ids.map((id) => session.notes.list(folderOf(id))));
  return { own, all: all.flat() };
}

/** Notes that these very files are the ones that write to the repository with these ids. */
export async function claim(session: OpenSource, ids: readonly string[]): Promise<void> {
  const claims = await claimsOf(session, ids);
  if (!claims || claims.all.includes(claims.own)) return;
  await session.notes.create(claims.own, {});
  await session.notes.delete(claims.all);
}

/** Whether the source was copied or moved since it last wrote to the repository. */
export async function isUnclaimedCopy(
  session: OpenSource,
  ids: readonly string[],
): Promise<boolean> {
  const claims = await claimsOf(session, ids);
  return claims !== undefined && claims.all.length > 0 && !claims.all.includes(claims.own);
}
