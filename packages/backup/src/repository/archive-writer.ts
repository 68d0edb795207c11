import {
  type Batch,
  type Commit,
  encodeFrame,
  endOf,
  firstPositionOf,
  isPatch,
  type PiecesName,
  type Point,
  SIZES,
  Tokens,
} from "@stillopen/core/internal";
import { readAhead, type Vault } from "@stillopen/objects/internal";
import { checkBatch } from "../sources/checks.js";
import { type LogOwner, newLogName } from "./log-object.js";
import { indexMarks } from "./marks.js";
import { PieceWriter } from "./pieces.js";

const PARALLEL_BLOCKS = 4;
/** More than sealing adds to a block, or to an object. */
const SEAL_BYTES = 64;
/** Below this, a slower codec would take more time to start than its few bytes are worth. */
const THRIFTY_BYTES = 4096;

export interface ArchiveOptions extends LogOwner {
  /** With this, each object is a single write, and it is for the caller to confirm that it arrived. */
  readonly onSent?: ((name: string, sealed: Uint8Array) => void) | undefined;
}

/**
 * Adds batches to a timeline's archive. Objects go up one at a time and in order, so the archive
 * never reaches past a hole; the next one is gathered meanwhile.
 */
export class ArchiveWriter {
  /** The log objects that are known to be stored. */
  readonly names: string[] = [];
  /** The last point that was added. */
  end: Point;
  readonly #vault: Vault;
  readonly #timeline: string;
  readonly #options: ArchiveOptions;
  readonly #pieces: PieceWriter;
  #storedBytes = 0;
  #uploading: Promise<void> = Promise.resolve();
  #blocks: Buffer[][] = [];
  #tokens = new Map<string, Tokens>();
  #first = 0;
  #blockBytes = 0;
  #objectBytes = 0;
  /** Patches have few repeats left, so only a codec that also weighs single bytes gains much on them. */
  #hasPatches = false;

  constructor(vault: Vault, timeline: string, after: Point, options: ArchiveOptions = {}) {
    this.#vault = vault;
    this.#timeline = timeline;
    this.end = after;
    this.#options = options;
    this.#pieces = new PieceWriter(vault, timeline);
  }

  /** Of all that is known to be stored. */
  get bytes(): number {
    return this.#storedBytes + this.#pieces.bytes;
  }

  /** Passes over a batch that the archive has already. */
  async add(batch: Batch): Promise<void> {
    if (batch.commits.length > 0 && endOf(batch).position <= this.end.position) return;
    checkBatch(batch, this.end);
    const stored = batch.commits.some(({ pieces }) => pieces)
      ? await this.#storePieces(batch)
      : batch;
    const end = endOf(batch);
    // Objects end on both sides of a step back in time, so that their names show it.
    const stepsBack = batch.time < this.end.time;
    if (stepsBack && this.#blocks.length > 0) await this.#startUpload();
    if (this.#blocks.length === 0) this.#first = firstPositionOf(batch);
    if (this.#blocks.length === 0 || this.#blockBytes >= SIZES.archiveBlockBytes) {
      this.#blocks.push([]);
      this.#blockBytes = 0;
      this.#tokens = new Map();
    }
    const tokens = this.#tokens.get(batch.updater) ?? new Tokens();
    this.#tokens.set(batch.updater, tokens);
    const frame = encodeFrame(stored, tokens);
    this.#blocks.at(-1)?.push(frame);
    this.#blockBytes += frame.length;
    this.#objectBytes += frame.length;
    this.#hasPatches ||= stored.commits.some(({ changes }) =>
      changes.some(({ after }) => isPatch(after)),
    );
    this.end = end;
    await indexMarks(this.#vault, this.#timeline, batch);
    if (stepsBack || this.#objectBytes >= SIZES.archiveObjectBytes) await this.#startUpload();
  }

  /** Resolves once all that was added is stored. */
  async flush(): Promise<void> {
    if (this.#blocks.length > 0) await this.#startUpload();
    await this.#uploading;
  }

  /** After a failure: waits until nothing is still being written. */
  async settle(): Promise<void> {
    await this.#uploading.catch(() => {});
  }

  async #storePieces(batch: Batch): Promise<Batch<PiecesName>> {
    // That can take long, or fail, and the commits before it need not share its fate.
    if (batch.commits.some(({ pieces }) => pieces && !this.#pieces.has(pieces))) await this.flush();
    const commits: Commit<PiecesName>[] = [];
    for (const commit of batch.commits) {
      const pieces = commit.pieces && (await this.#pieces.store(commit.position, commit.pieces));
      commits.push({ ...commit, pieces });
    }
    return { ...batch, commits };
  }

  async #startUpload(): Promise<void> {
    const name = newLogName(this.#timeline, this.#first, this.end, this.#options);
    const blocks = this.#blocks.splice(0).flatMap(blocksOf);
    const isThrifty = this.#hasPatches && this.#objectBytes >= THRIFTY_BYTES;
    this.#objectBytes = 0;
    this.#hasPatches = false;
    await this.#uploading;
    this.#uploading = this.#upload(name, blocks, isThrifty);
    // Its failure is thrown when it is waited for.
    this.#uploading.catch(() => {});
  }

  async #upload(name: string, blocks: Buffer[], isThrifty: boolean): Promise<void> {
    // Room that is not written to costs nothing, and growing would copy it all.
    const room = blocks.reduce((sum, { length }) => sum + length + SEAL_BYTES, SEAL_BYTES);
    const writer = isThrifty
      ? this.#vault.thriftyWriter(name, room)
      : this.#vault.writer(name, room);
    const last = blocks.pop() as Buffer;
    for await (const _ of readAhead(blocks, PARALLEL_BLOCKS, (block) => writer.add(block)));
    const sealed = await writer.finish(last);
    const { onSent } = this.#options;
    if (onSent) await this.#vault.send(name, sealed);
    else await this.#vault.upload(name, sealed);
    onSent?.(name, sealed);
    this.names.push(name);
    this.#storedBytes += sealed.length;
  }
}

/**
 * Only the last of these frames can be large. It then runs on over blocks of its own, since sealing
 * and opening a block each make several copies of it.
 */
function blocksOf(frames: Buffer[]): Buffer[] {
  const last = frames.at(-1) as Buffer;
  const blocks: Buffer[] = [
    Buffer.concat([...frames.slice(0, -1), last.subarray(0, SIZES.archiveBlockBytes)]),
  ];
  for (let at = SIZES.archiveBlockBytes; at < last.length; at += SIZES.archiveBlockBytes)
    blocks.push(last.subarray(at, at + SIZES.archiveBlockBytes));
  return blocks;
}
