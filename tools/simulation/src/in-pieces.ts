import type { Batch, Change, Commit } from "@stillopen/core";

/** The same log, with large commits in pieces. Its text is put in the product, so it can import nothing. */
export async function* inPieces(
  log: AsyncIterable<Batch>,
  pieceBytes: number,
): AsyncGenerator<Batch> {
  const split = (commit: Commit, id: string): Commit => {
    if (commit.pieces) return commit;
    const parts: Change[][] = [[]];
    let bytes = 0;
    for (const change of commit.changes) {
      parts.at(-1)?.push(change);
      bytes += change.key.length + (change.after?.length ?? 0);
      if (bytes < pieceBytes) continue;
      parts.push([]);
      bytes = 0;
    }
    const changes = parts.pop() as Change[];
    async function* read(): AsyncGenerator<Change[]> {
      yield* parts;
    }
    return parts.length > 0
      ? { ...commit, changes, pieces: { id, count: parts.length, read } }
      : commit;
  };
  for await (const batch of log)
    yield { ...batch, commits: batch.commits.map((commit) => split(commit, batch.stamp)) };
}
