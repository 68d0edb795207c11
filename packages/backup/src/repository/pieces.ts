import {
  type Batch,
  type Change,
  decodePiece,
  encodePiece,
  frameAt,
  isPieceOf,
  isStillOpenError,
  type PieceOwner,
  type Pieces,
  type PiecesName,
  SIZES,
} from "@stillopen/core/internal";
import {
  damagedObject,
  freeMemory,
  randomId,
  readAhead,
  type Vault,
} from "@stillopen/objects/internal";
import { brokenContract, checkChanges } from "../sources/checks.js";
import { pieceName } from "./log-object.js";
import { prunedMeanwhile } from "./overtaken.js";
import type { Access } from "./repository.js";

// A large commit's changes lie in objects of their own. They are stored first, and count only through
// the log object that names them. They stay until their position is cut (invariant 10).

const PARALLEL_PIECES = 3;

/** The pieces that a commit in the archive names. */
export class ArchivedPieces implements Pieces {
  readonly timeline: string;
  readonly position: number;
  readonly id: string;
  readonly count: number;
  /** As stored, of those that have been read. */
  bytesRead = 0;
  readonly #access: Access;

  constructor(access: Access, timeline: string, position: number, { id, count }: PiecesName) {
    this.#access = access;
    this.timeline = timeline;
    this.position = position;
    this.id = id;
    this.count = count;
  }

  *names(): Generator<string> {
    for (let index = 0; index < this.count; index++) yield pieceName(this.timeline, this, index);
  }

  async *read(): AsyncGenerator<readonly Change[]> {
    const { vault, history } = this.#access;
    const download = async (name: string) => ({ name, ...(await vault.blocks(name)) });
    try {
      for await (const { name, size, blocks } of readAhead(
        this.names(),
        PARALLEL_PIECES,
        download,
      )) {
        const bytes = Buffer.concat([...blocks]);
        const frame = frameAt(bytes, 0);
        if (frame?.bytes.length !== bytes.length || !isPieceOf(frame, this))
          throw damagedObject(vault.named(name), "does not hold the log that it names");
        this.bytesRead += size;
        yield decodePiece(frame);
        freeMemory(bytes);
      }
    } catch (error) {
      if (!isStillOpenError(error, "DAMAGED")) throw error;
      const { position } = this;
      const now = (await history({ from: position - 1 })).find(this.timeline);
      throw !now || now.isCut(position, position) ? prunedMeanwhile("this part of the log") : error;
    }
  }
}

/** Stores the pieces of one timeline's large commits. */
export class PieceWriter {
  /** Of the objects that it has written. */
  bytes = 0;
  readonly #vault: Vault;
  readonly #timeline: string;

  constructor(vault: Vault, timeline: string) {
    this.#vault = vault;
    this.#timeline = timeline;
  }

  /** As in a compaction, which leaves pieces where they are. */
  has(pieces: Pieces): boolean {
    return pieces instanceof ArchivedPieces && pieces.timeline === this.#timeline;
  }

  /**
   * Resolves once all are stored, to what the commit's frame is to say. They go under the source's own
   * id, so that a shipment which was cut short is taken up again, unless something else has such a name.
   */
  async store(position: number, pieces: Pieces): Promise<PiecesName> {
    if (this.has(pieces)) return pieces;
    let { id } = pieces;
    if (!(await this.#storeAll({ position, id }, pieces, true))) {
      id = randomId();
      await this.#storeAll({ position, id }, pieces, false);
    }
    return { id, count: pieces.count };
  }

  /** False if one of the names holds something else. */
  async #storeAll(owner: PieceOwner, pieces: Pieces, mayExist: boolean): Promise<boolean> {
    const storing: Promise<boolean>[] = [];
    let count = 0;
    try {
      for await (const changes of pieces.read()) {
        checkChanges(changes, owner.position);
        const name = pieceName(this.#timeline, owner, count++);
        const frame = encodePiece(owner, changes);
        const stored = this.#storeOne(name, frame, mayExist).finally(() => freeMemory(frame));
        // Its failure is thrown when it is waited for.
        stored.catch(() => {});
        if (storing.push(stored) >= PARALLEL_PIECES && !(await storing.shift())) return false;
      }
      if (count !== pieces.count)
        throw brokenContract(`commit ${owner.position} does not have the pieces that it names`);
      return (await Promise.all(storing)).every(Boolean);
    } finally {
      await Promise.allSettled(storing);
    }
  }

  async #storeOne(name: string, frame: Buffer, mayExist: boolean): Promise<boolean> {
    const vault = this.#vault;
    const isThere = mayExist ? await this.#holds(name, frame) : undefined;
    if (isThere !== undefined) return isThere;
    const sealed = await vault.sealInSteps(name, frame, SIZES.archiveBlockBytes);
    try {
      await vault.upload(name, sealed);
      this.bytes += sealed.length;
      vault.objects.discard(sealed);
      return true;
    } catch (error) {
      // A backup and a shipper can both be storing it.
      const mayBeRival = mayExist && isStillOpenError(error, "STORAGE_FAILED");
      const isSame = mayBeRival ? await this.#holds(name, frame) : undefined;
      if (isSame === undefined) throw error;
      return isSame;
    }
  }

  /** Undefined if there is no such object. */
  async #holds(name: string, frame: Buffer): Promise<boolean | undefined> {
    try {
      return (await this.#vault.read(name))?.equals(frame);
    } catch (error) {
      if (isStillOpenError(error, "DAMAGED", "NEWER_FORMAT", "ARCHIVED")) return false;
      throw error;
    }
  }
}

export function archivedPiecesIn({ commits }: Batch): ArchivedPieces[] {
  return commits.flatMap(({ pieces }) => (pieces instanceof ArchivedPieces ? [pieces] : []));
}
