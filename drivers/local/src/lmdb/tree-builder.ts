import { NO_BYTES } from "@stillopen/core/internal";
import { TABLE } from "./meta.js";
import { type NewPages, nodeBytes, ROOM_BYTES } from "./new-pages.js";
import {
  HEADER,
  KIND,
  LINK_BYTES,
  NODE_FLAG,
  PAGE_BYTES,
  WORD,
  wordAt,
  writeWord,
} from "./page.js";
import type { Version } from "./version.js";

/** A page, and the lowest key under it. */
interface Link {
  readonly key: Uint8Array;
  readonly page: number;
}

type Count = "branches" | "leaves" | "overflows" | "entries";

/** Makes a B-tree from records in order of key, or adds them past the end of one. It changes no page that exists. */
export class TreeBuilder {
  readonly #pages: NewPages;
  readonly #record: Buffer;
  /** The children of the last branch at each level, from the lowest up. The first level gains the new leaves. */
  readonly #edge: Link[][] = [];
  readonly #added: Record<Count, number> = { branches: 0, leaves: 0, overflows: 0, entries: 0 };
  #leaf: number | undefined;

  /** `base` is the tree to add to, by its record in the version. */
  constructor(pages: NewPages, base?: { version: Version; record: Buffer }) {
    this.#pages = pages;
    this.#record = base?.record ?? Buffer.alloc(TABLE.bytes);
    const depth = this.#record.readUInt16LE(TABLE.depth);
    let page = wordAt(this.#record, TABLE.root);
    for (let level = depth; base && level > 1; level--) {
      const branch = base.version.branch(page);
      const linkAt = (_: unknown, at: number): Link => ({
        key: branch.keyAt(at),
        page: branch.childAt(at),
      });
      this.#edge.unshift(Array.from({ length: branch.count }, linkAt));
      this.#added.branches--;
      page = branch.childAt(branch.count - 1);
    }
    if (depth < 2) this.#edge.push(depth === 1 ? [{ key: NO_BYTES, page }] : []);
  }

  /** Returns where in the pages' bytes the caller has to write the value. The key's memory is kept until `finish`. */
  add(key: Uint8Array, valueBytes: number, flags: number = NODE_FLAG.none): number {
    const pages = this.#pages;
    // LMDB relies on any two nodes fitting in a page.
    const fits = nodeBytes(key.length, valueBytes) <= ROOM_BYTES / 2;
    const bodyBytes = fits ? valueBytes : LINK_BYTES;
    if (this.#leaf === undefined || pages.roomIn(this.#leaf) < nodeBytes(key.length, bodyBytes)) {
      this.#leaf = pages.add(KIND.leaf);
      this.#edge[0]?.push({ key, page: pages.numberOf(this.#leaf) });
      this.#added.leaves++;
    }
    this.#added.entries++;
    const body = pages.addNode(
      this.#leaf,
      key,
      bodyBytes,
      valueBytes,
      fits ? flags : NODE_FLAG.overflow,
    );
    if (fits) return body;

    const count = Math.ceil((HEADER.bytes + valueBytes) / PAGE_BYTES);
    const overflow = pages.add(KIND.overflow, count);
    this.#added.overflows += count;
    for (const [index, word] of [pages.numberOf(overflow), pages.transaction, count].entries())
      writeWord(pages.bytes, body + index * WORD, word);
    return overflow + HEADER.bytes;
  }

  /** After at least one record: makes the branches, and returns the tree's record. */
  finish(): Buffer {
    let [links, depth] = [this.#edge[0] as Link[], 1];
    for (; links.length > 1; depth++) {
      const [first, ...rest] = inBranches(links).map((each) => this.#branchOf(each)) as [
        Link,
        ...Link[],
      ];
      // The first takes the place of the branch that was last, under the key that its parent has for that.
      const above = this.#edge[depth] ?? [first];
      links = [
        ...above.slice(0, -1),
        { key: (above.at(-1) as Link).key, page: first.page },
        ...rest,
      ];
    }
    const record = Buffer.from(this.#record);
    record.writeUInt16LE(depth, TABLE.depth);
    writeWord(record, TABLE.root, (links[0] as Link).page);
    for (const [count, added] of Object.entries(this.#added) as [Count, number][])
      writeWord(record, TABLE[count], wordAt(record, TABLE[count]) + added);
    return record;
  }

  #branchOf(links: readonly Link[]): Link {
    const branch = this.#pages.add(KIND.branch);
    this.#added.branches++;
    for (const [index, { key, page }] of links.entries())
      this.#pages.addNode(
        branch,
        index > 0 ? key : NO_BYTES,
        0,
        page % 2 ** 32,
        Math.floor(page / 2 ** 32),
      );
    return { key: (links[0] as Link).key, page: this.#pages.numberOf(branch) };
  }
}

/** Cuts a level into full branches. LMDB allows none with a single child. */
function inBranches(links: readonly Link[]): Link[][] {
  const starts: number[] = [];
  let room = 0;
  for (const [index, { key }] of links.entries()) {
    const bytes = nodeBytes(key.length, 0);
    if (bytes > room) {
      starts.push(Math.min(index, links.length - 2));
      room = ROOM_BYTES;
    }
    room -= bytes;
  }
  return starts.map((start, index) => links.slice(start, starts[index + 1]));
}
