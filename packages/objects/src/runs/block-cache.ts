import { ByteReader, byteString, entriesIn, type StorageWrite } from "@stillopen/core/internal";
import { LRUCache } from "lru-cache";
import { damagedObject, HEADER_BYTES, type SealedReader } from "../sealed/sealed-object.js";
import type { Vault } from "../sealed/vault.js";
import { BLOCK_HASH_BYTES, type RunPart } from "./run-format.js";

const CACHE_BYTES = 32 * 2 ** 20;
const ENTRY_OVERHEAD_BYTES = 240;

export interface BlockInfo {
  /** Its first key, one character a byte. */
  readonly first: string;
  readonly offset: number;
  readonly end: number;
  /** In a hashed part: the length and the hash of its entries. */
  readonly content?: { readonly bytes: number; readonly hash: Uint8Array };
}

interface OpenPart {
  readonly reader: SealedReader;
  readonly index: readonly BlockInfo[];
}

/** Whether the blocks lie in order, from the part's first key to its last. Scans rely on that to end. */
function spans(index: readonly BlockInfo[], part: RunPart): boolean {
  return (
    index[0]?.first === part.first &&
    index.every(({ first, offset, end }, at) => {
      const next = index[at + 1];
      return offset < end && (next ? first < next.first : first <= part.last);
    })
  );
}

/** Fetches the blocks of runs by range, and keeps a bounded number of them. */
export class BlockCache {
  readonly #vault: Vault;
  readonly #parts = new LRUCache<string, Promise<OpenPart>>({ max: 512 });
  readonly #blocks = new LRUCache<string, readonly StorageWrite[]>({ maxSize: CACHE_BYTES });
  readonly #loading = new Map<string, Promise<(readonly StorageWrite[])[]>>();

  constructor(vault: Vault) {
    this.#vault = vault;
  }

  async indexOf(part: RunPart): Promise<readonly BlockInfo[]> {
    const { index } = await this.#open(part);
    // It was checked against whichever part of this name came first.
    if (index[0]?.first === part.first) return index;
    throw damagedObject(this.#vault.named(part.name), "is listed under another part's keys");
  }

  /** The entries of some neighbouring blocks, in at most one request. */
  async entriesOf(part: RunPart, blocks: readonly BlockInfo[]): Promise<readonly StorageWrite[]> {
    const found = blocks.map(({ offset }) => this.#blocks.get(`${part.name}@${offset}`));
    const from = found.indexOf(undefined);
    if (from >= 0) {
      const missing = blocks.slice(from, found.lastIndexOf(undefined) + 1);
      const name = `${part.name}@${missing[0]?.offset}+${missing.length}`;
      const loading =
        this.#loading.get(name) ??
        this.#load(part, missing).finally(() => this.#loading.delete(name));
      this.#loading.set(name, loading);
      found.splice(from, missing.length, ...(await loading));
    }
    return found.length === 1 ? (found[0] ?? []) : found.flatMap((entries) => entries ?? []);
  }

  #open(part: RunPart): Promise<OpenPart> {
    let opening = this.#parts.get(part.name);
    if (!opening) {
      opening = this.#readIndex(part);
      opening.catch(() => this.#parts.delete(part.name));
      this.#parts.set(part.name, opening);
    }
    return opening;
  }

  async #readIndex(part: RunPart): Promise<OpenPart> {
    const [header, tail] = await Promise.all([
      this.#fetch(part, 0, HEADER_BYTES),
      this.#fetch(part, part.indexOffset, part.size),
    ]);
    const reader = await this.#vault.reader(part.name, header);
    const bytes = new ByteReader(
      reader.block(tail, part.indexOffset).raw,
      `The index of ${part.name}`,
    );
    const starts: Omit<BlockInfo, "end">[] = [];
    while (!bytes.done) {
      starts.push({
        offset: bytes.varint(),
        first: byteString(bytes.bytes()),
        ...(part.hashed && {
          content: { bytes: bytes.varint(), hash: bytes.raw(BLOCK_HASH_BYTES) },
        }),
      });
    }
    const index = starts.map((start, at) => ({
      ...start,
      end: starts[at + 1]?.offset ?? part.indexOffset,
    }));
    if (!spans(index, part)) throw bytes.malformed();
    return { reader, index };
  }

  async #load(part: RunPart, blocks: readonly BlockInfo[]): Promise<(readonly StorageWrite[])[]> {
    const start = (blocks[0] as BlockInfo).offset;
    const { reader } = await this.#open(part);
    const bytes = await this.#fetch(part, start, (blocks.at(-1) as BlockInfo).end);
    return blocks.map(({ offset }) => {
      const { raw } = reader.block(bytes.subarray(offset - start), offset);
      const entries = entriesIn(raw, `Object ${part.name}`);
      if (entries.length === 0)
        throw damagedObject(this.#vault.named(part.name), "has an empty block");
      const size = raw.length + entries.length * ENTRY_OVERHEAD_BYTES;
      this.#blocks.set(`${part.name}@${offset}`, entries, { size });
      return entries;
    });
  }

  async #fetch({ name }: RunPart, offset: number, end: number): Promise<Buffer> {
    const bytes = await this.#vault.objects.read(name, { offset, length: end - offset });
    if (!bytes) throw damagedObject(this.#vault.named(name), "is missing");
    return bytes;
  }
}
