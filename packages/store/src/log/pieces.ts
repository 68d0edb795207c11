import {
  type Batch,
  byteString,
  type Change,
  type Commit,
  type CommitEvent,
  damaged,
  decodePiece,
  encodePiece,
  frameAt,
  isPieceOf,
  type PiecesName,
  padded,
} from "@stillopen/core/internal";
import type { Vault } from "@stillopen/objects/internal";
import { retiredError } from "./commit-log.js";

export const PIECES_FOLDER = "log/pieces/";
/** They sort in this order, so a listing that has missed a `closed` misses the pieces that went before it. */
const NAME = /^log\/pieces\/([0-9a-f]{16})-(?:closed|of-(\d{15})|(piece)-\d{15})$/;

/** The objects with one id. */
interface Group {
  readonly id: string;
  readonly pieces: string[];
  readonly markers: string[];
  /** No commit after this position names them. Undefined while one may yet come. */
  position: number | undefined;
  bytes: number;
}

export interface SweepQuestions {
  /** The ids whose writers may still be at work. */
  running(): Promise<readonly string[]>;
  head(): Promise<number>;
}

type PiecesEvent = Extract<CommitEvent, { pieces: unknown }>;

/** The event of a clear or an undo whose changes are in pieces. */
export function piecesEventOf({
  events: [event],
}: Pick<Commit, "events">): PiecesEvent | undefined {
  return event && "pieces" in event ? event : undefined;
}

/**
 * The changes of large clears and undos. They lie beside the log, so that no updater has to read them all: the commit
 * itself names only its range. They are stored before it has a position, and go when its log does.
 */
export class LogPieces {
  readonly #vault: Vault;
  readonly #floor: () => Promise<number>;

  /** The log below `floor` is retired. */
  constructor(vault: Vault, floor: () => Promise<number>) {
    this.#vault = vault;
    this.#floor = floor;
  }

  async write(id: string, index: number, changes: readonly Change[]): Promise<void> {
    await this.#vault.create(pieceName(id, index), encodePiece({ id, position: 0 }, changes));
  }

  /** One piece of the commit at a position. */
  async read(position: number, id: string, index: number): Promise<readonly Change[]> {
    const name = pieceName(id, index);
    const bytes = await this.#vault.read(name);
    const frame = bytes && frameAt(bytes, 0);
    if (frame && isPieceOf(frame, { id, position: 0 })) return decodePiece(frame);
    const { location } = this.#vault.objects.driver;
    if (position < (await this.#floor())) throw retiredError(location, position - 1);
    throw damaged(`The log at ${location} has lost ${name}, a part of position ${position}.`, {
      hint: "Put the missing log back, or take a full backup, which does not need it.",
      details: { lastGoodPosition: position - 1 },
    });
  }

  /** Within the turn that commits them: whether they are all there, and no sweep has given them up. */
  async areWhole({ id, count }: PiecesName): Promise<boolean> {
    const [group] = await this.#groups(id);
    return group?.pieces.length === count && group.markers.length === 0;
  }

  /** Says that no commit after this position names them. */
  async settle(id: string, position: number): Promise<void> {
    await this.#vault.createJson(`${PIECES_FOLDER}${id}-of-${padded(position)}`, {});
  }

  /** For pieces that no commit names. */
  async discard(id: string): Promise<void> {
    for (const group of await this.#groups(id)) await this.#delete(group);
  }

  /** What the committed ones take. */
  async sizes(): Promise<{ base: number; bytes: number }[]> {
    const groups = await this.#groups();
    return groups.flatMap(({ position, bytes }) => (position ? [{ base: position, bytes }] : []));
  }

  /** Removes the pieces of retired log, and sets an end to those whose writer has gone. */
  async sweep({ running, head }: SweepQuestions): Promise<void> {
    const groups = await this.#groups();
    if (groups.length === 0) return;
    const [floor, unfinished] = [await this.#floor(), await running()];
    for (const group of groups) {
      if (group.position === undefined && !unfinished.includes(group.id)) {
        // A writer that is only slow either sees this in its turn, or has the next position at the latest.
        await this.#vault.createJson(`${PIECES_FOLDER}${group.id}-closed`, {});
        await this.settle(group.id, (await head()) + 1);
      } else if (group.position !== undefined && group.position < floor) {
        await this.#delete(group);
      }
    }
  }

  /** The batch as everyone but an updater sees it, with a large clear or undo as the changes that it made. */
  opened(batch: Batch): Batch {
    if (!batch.commits.some(piecesEventOf)) return batch;
    return { ...batch, commits: batch.commits.map((commit) => this.#openedCommit(commit)) };
  }

  #openedCommit(commit: Commit): Commit {
    const event = piecesEventOf(commit);
    if (!event) return commit;
    // The commit's own changes are of the records that others changed while the pieces were written.
    const outdated = new Set(commit.changes.map(({ key }) => byteString(key)));
    return {
      ...commit,
      events: [],
      changes: commit.changes.filter(({ before }) => before !== undefined),
      pieces: { ...event.pieces, read: () => this.#read(commit.position, event.pieces, outdated) },
    };
  }

  async *#read(
    position: number,
    { id, count }: PiecesName,
    outdated: ReadonlySet<string>,
  ): AsyncGenerator<readonly Change[]> {
    for (let index = 0; index < count; index++) {
      const changes = await this.read(position, id, index);
      yield outdated.size > 0
        ? changes.filter(({ key }) => !outdated.has(byteString(key)))
        : changes;
    }
  }

  async #groups(only = ""): Promise<Group[]> {
    const groups = new Map<string, Group>();
    for (const { name, size } of await this.#vault.objects.list(PIECES_FOLDER + only)) {
      const [, id, position, isPiece] = NAME.exec(name) ?? [];
      if (!id) continue;
      const group = groups.get(id) ?? {
        id,
        pieces: [],
        markers: [],
        position: undefined,
        bytes: 0,
      };
      groups.set(id, group);
      (isPiece ? group.pieces : group.markers).push(name);
      group.bytes += size;
      if (position) group.position = Number(position);
    }
    return [...groups.values()];
  }

  async #delete({ pieces, markers }: Group): Promise<void> {
    for (const names of [pieces, markers]) await this.#vault.objects.delete(names);
  }
}

function pieceName(id: string, index: number): string {
  return `${PIECES_FOLDER}${id}-piece-${padded(index)}`;
}
