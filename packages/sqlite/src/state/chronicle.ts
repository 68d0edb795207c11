import { constants, fdatasyncSync, ftruncateSync, renameSync } from "node:fs";
import {
  type Batch,
  type Commit,
  decodeFrame,
  encodeFrame,
  endOf,
  follows,
  type Point,
  type State,
  TieUps,
  Tokens,
} from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import { createFolder, ifPresent, syncPath, withFile, writeAt } from "../disk.js";
import type { Layout } from "../layout.js";
import { PAGES } from "../pages.js";
import type { PageTerms } from "./page-terms.js";
import { GAP, readFrame } from "./segments.js";
import { type Identity, readState, revisionOf, type SavedState, writeState } from "./state-file.js";

const SEGMENT_BYTES = 4 * 2 ** 20;

export type Entry = Omit<Commit, "position">;

/**
 * What is known of a database: the state file, moved forward by the spool's last segment. Followers
 * share it through the disk, and use it only within a turn.
 */
export class Chronicle {
  identity: Identity;
  point: Point;
  /** Where in the WAL `point` is. It is stored as each batch's updater. */
  cursor: string;
  terms: PageTerms;
  /** Where the last segment starts. */
  segment: number;
  readonly #layout: Layout;
  #revision: string | undefined;
  #segmentBytes = 0;

  constructor(layout: Layout, { identity, point, cursor, terms }: SavedState) {
    this.#layout = layout;
    this.identity = identity;
    this.point = point;
    this.cursor = cursor;
    this.terms = terms;
    this.segment = point.position;
  }

  /** Takes in what other followers have added. Undefined for a database that has no state yet. */
  static read(layout: Layout, earlier: Chronicle | undefined): Chronicle | undefined {
    const revision = revisionOf(layout.state);
    let chronicle = earlier;
    if (!chronicle || chronicle.#revision !== revision) {
      const saved = readState(layout.state);
      if (!saved) return undefined;
      chronicle = new Chronicle(layout, saved);
      chronicle.#revision = revision;
      chronicle.#createSegment();
    }
    chronicle.#replay();
    return chronicle;
  }

  /** Ends a restore whose file is in place. Whoever comes first does it, in a turn. */
  static adoptRestored(layout: Layout, file: string): void {
    if (readState(layout.nextState)?.identity.file !== file) return;
    renameSync(layout.nextState, layout.state);
    syncPath(layout.folder);
  }

  get state(): State {
    const { count, digest } = this.terms.tally;
    return { point: this.point, dataSets: [{ ...PAGES, count, digest }] };
  }

  get #path(): string {
    return this.#layout.segment(this.identity.timeline, this.segment);
  }

  /** Moves the terms on. The entry has to be appended before the turn ends. */
  entryOf(changes: Commit["changes"]): Entry {
    this.terms.apply(changes);
    return { events: [], changes, tallies: [this.terms.tally] };
  }

  append(entries: readonly Entry[], cursor: string): void {
    const { position, time, stamp } = this.point;
    const batch: Batch = {
      updater: cursor,
      stamp: randomId(),
      previous: stamp,
      durable: this.segment,
      time: Math.max(Date.now(), time),
      commits: entries.map((entry, index) => ({ ...entry, position: position + 1 + index })),
    };
    const frame = encodeFrame(batch, new Tokens());
    withFile(this.#path, "r+", (fd) => writeAt(fd, this.#segmentBytes, frame));
    this.#advance(batch, frame.length);
    // Saving the terms must not cost more than a fraction of what was spooled.
    if (this.#segmentBytes >= Math.max(SEGMENT_BYTES, 4 * this.terms.bytes.length)) this.save();
  }

  /** Leaves a position out, so that no log leads across. */
  skip(past: number = this.point.position): void {
    const time = Math.max(Date.now(), this.point.time);
    this.point = { position: past + 2, time, stamp: randomId() };
    this.cursor = GAP;
  }

  sync(): void {
    if (this.#segmentBytes > 0) withFile(this.#path, "r+", fdatasyncSync);
  }

  /** Writes the state file, and starts a segment there. */
  save(): void {
    const { identity, point, cursor, terms } = this;
    this.sync();
    this.#revision = writeState(this.#layout.state, { identity, point, cursor, terms });
    this.segment = point.position;
    this.#segmentBytes = 0;
    this.#createSegment();
  }

  #createSegment(): void {
    const spool = this.#layout.spool(this.identity.timeline);
    createFolder(spool);
    withFile(this.#path, constants.O_WRONLY | constants.O_CREAT, () => syncPath(spool));
  }

  /** A torn tail is cut off. The follower's witness tells whether it was more than that. */
  #replay(): void {
    const replay = (fd: number): void => {
      for (;;) {
        const frame = readFrame(fd, this.#segmentBytes);
        if (frame === "end") return;
        const batch = frame !== "broken" && decodeFrame(frame, new TieUps());
        if (!batch || !follows(batch, this.point)) break;
        for (const { changes } of batch.commits) this.terms.apply(changes);
        this.#advance(batch, frame.bytes.length);
      }
      ftruncateSync(fd, this.#segmentBytes);
    };
    ifPresent(() => withFile(this.#path, "r+", replay));
  }

  #advance(batch: Batch, bytes: number): void {
    this.#segmentBytes += bytes;
    this.point = endOf(batch);
    this.cursor = batch.updater;
  }
}
