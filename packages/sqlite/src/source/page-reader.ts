import type { Capture, SourceBlock } from "@stillopen/core";
import { freeMemory } from "@stillopen/objects/internal";
import { readInto, withFile } from "@stillopen/source-kit/files";
import { guarded } from "../failure.js";
import type { Copy } from "../follower/local-copy.js";
import type { PagesRead } from "../follower/service.js";
import type { Layout } from "../layout.js";
import { pagesIn } from "../pages.js";
import { PageChanges } from "../state/page-changes.js";
import { PageBlocks, type ReadPages, type Stretch } from "../stretch.js";
import type { Supervisor } from "./supervisor.js";

type Pages = Pick<Required<Capture>, "blocks" | "changedSince">;

/** A backup's pages, read from the database by the follower. */
export function pagesOfFollower(follower: Supervisor): Pages {
  return {
    blocks(range) {
      const { first, last } = pagesIn(range);
      return readingAhead(first, (from) => follower.call("read", { first: from, last }));
    },
    async changedSince(position) {
      if (position < (await follower.call("changesSince"))) return undefined;
      return readingAhead(1, (from) => follower.call("readChanged", position, from));
    },
  };
}

/** The same, from the copy that the follower has made of a database that is not in WAL mode. */
export function pagesOfCopy({ database }: Layout, path: string, copy: Copy): Pages {
  const blocks = new PageBlocks();
  async function* stream(
    first: number,
    stretchAt: (from: number, read: ReadPages) => Stretch,
  ): AsyncGenerator<SourceBlock> {
    const reading =
      (from: number) =>
      (fd: number): Stretch =>
        stretchAt(from, (page, images) =>
          images.fill(0, readInto(fd, (page - 1) * copy.pageSize, images)),
        );
    for (let from: number | undefined = first; from !== undefined; ) {
      const read = reading(from);
      const { bytes, next }: Stretch = await guarded(database, () => withFile(path, "r", read));
      yield { bytes, watermark: copy.position };
      from = next;
    }
  }
  return {
    blocks(range) {
      const { first, last } = pagesIn(range);
      return stream(first, (from, read) => blocks.ofRange({ first: from, last }, copy, read));
    },
    async changedSince(position) {
      if (position < copy.changes.since) return undefined;
      const changes = new PageChanges(copy.changes.since, copy.changes.bytes);
      return stream(1, (from, read) =>
        blocks.ofChanges(changes, { position, first: from }, copy, read),
      );
    },
  };
}

/** For an increment: calls `stop` once its changes have been read, or it has turned into a full copy. */
export function endingBeforeImages(pages: Pages, stop: () => Promise<void>): Pages {
  async function* thenStop(blocks: AsyncIterable<SourceBlock>): AsyncGenerator<SourceBlock> {
    yield* blocks;
    await stop();
  }
  return {
    async *blocks(range) {
      await stop();
      yield* pages.blocks(range);
    },
    async changedSince(position) {
      const blocks = await pages.changedSince(position);
      return blocks && thenStop(blocks);
    },
  };
}

/** The follower reads the next pages while these are being stored. */
async function* readingAhead(
  first: number,
  read: (from: number) => Promise<PagesRead>,
): AsyncGenerator<SourceBlock> {
  for (let reading: Promise<PagesRead> | undefined = read(first); reading; ) {
    const block: PagesRead = await reading;
    reading = block.next === undefined ? undefined : read(block.next);
    // Its failure is thrown when it is waited for.
    reading?.catch(() => {});
    yield block;
    freeMemory(block.bytes);
  }
}
