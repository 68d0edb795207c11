import type { CommitEvent, State } from "@stillopen/core";
import { withFile, writeAt } from "../disk.js";
import { replaced } from "../failure.js";
import { Layout } from "../layout.js";
import type { PageRange } from "../pages.js";
import { openCoordinator } from "../state/sharing.js";
import { type Identity, readState } from "../state/state-file.js";
import { type Extent, type Stretch, stretchOf } from "../stretch.js";
import { holdAtHead } from "./checkpoint.js";
import { Connections } from "./connections.js";
import { DatabaseFile } from "./database-file.js";
import { Follower } from "./follower.js";
import { collectGarbage } from "./garbage.js";
import { checkNobodyHasOpen, checkSelfContained, lockAgainstAll } from "./sole-use.js";

const HOLD_WAIT_MS = 250;
/** A caller that stalls must not keep the writers waiting. */
const HOLD_MS = 1000;

export interface Opening {
  readonly path: string;
  /** "lock" keeps everyone else out, and opens no connection. */
  readonly how: "follow" | "enable-wal" | "lock";
  /** What an earlier follower found, which must still be so. */
  readonly identity?: Identity | undefined;
}

/** Outside WAL mode a reader holds the writers up, so a backup reads from a local copy. */
export interface Copy extends Extent {
  readonly position: number;
}

export interface Captured {
  readonly state: State;
  readonly copy: Copy | undefined;
}

/** What the parent can ask of its child process. */
export class Service {
  readonly #quit: () => void;
  #follower!: Follower;
  #holds = 0;
  #holdTimer: NodeJS.Timeout | undefined;

  constructor(quit: () => void) {
    this.#quit = quit;
  }

  async open({ path, how, identity }: Opening): Promise<void> {
    const layout = new Layout(path);
    const file = new DatabaseFile(path, how === "lock" ? "r+" : "r");
    const known = identity && readState(layout.state)?.identity;
    if (identity && (known?.timeline !== identity.timeline || known.file !== file.fingerprint))
      throw replaced(path);
    if (how === "lock") lockAgainstAll(file);
    else file.readHeader();
    const connections = how === "lock" ? undefined : new Connections(file);
    const coordinator = await openCoordinator(layout);
    const timeline = identity?.timeline;
    this.#follower = new Follower({
      layout,
      file,
      connections,
      coordinator,
      timeline,
      quit: this.#quit,
    });
    if (how === "enable-wal") connections?.enableWal();
    // After a restart nobody asks, and the WAL must not go unwatched.
    if (identity && connections) await this.#follower.inTurn(() => {});
    // Held open, the WAL's index would be taken for that of the next database at this path.
    if (connections) this.#follower.watch().then(this.#quit, this.#quit);
  }

  identify(): Promise<{ identity: Identity; isWal: boolean }> {
    const { parts, tracker } = this.#follower;
    if (!parts.connections) checkSelfContained(parts.file.path);
    return this.#follower.inTurn(() => ({
      identity: tracker.chronicle.identity,
      isWal: parts.file.wal !== undefined,
    }));
  }

  /** The last commit, durably. An event becomes a commit of its own first. */
  head(event?: CommitEvent): Promise<State> {
    return this.#published(() => this.#add(event));
  }

  capture(event: CommitEvent, copyPath: string): Promise<Captured> {
    return this.#published(() => {
      collectGarbage();
      const state = this.#add(event);
      // A backup's log starts a segment, so that no damage to the spool before it is in its way.
      this.#follower.tracker.chronicle.save();
      return { state, copy: this.#copy(copyPath) };
    });
  }

  read(range: PageRange): Promise<{ stretch: Stretch; watermark: number }> {
    collectGarbage();
    return this.#published(() => ({
      stretch: this.#stretch(range),
      watermark: this.#follower.tracker.chronicle.point.position,
    }));
  }

  /** Keeps the writers waiting until `release`. Undefined if the write lock is not to be had. */
  hold(copyPath: string, earlier?: Copy): Promise<(Captured & { hold: number }) | undefined> {
    return this.#follower.inTurn(async () => {
      if (!(await this.#holdWriters())) return undefined;
      const { state } = this.#follower.tracker.chronicle;
      const copy = earlier?.position === state.point.position ? earlier : this.#copy(copyPath);
      const hold = ++this.#holds;
      this.#holdTimer = setTimeout(() => this.release(hold), HOLD_MS);
      return { state, copy, hold };
    });
  }

  isHolding(hold: number): boolean {
    const held = this.#holdTimer !== undefined && hold === this.#holds;
    return held && this.#follower.parts.connections?.holdsWriters === true;
  }

  release(hold: number): void {
    if (hold !== this.#holds || !this.#holdTimer) return;
    clearTimeout(this.#holdTimer);
    this.#holdTimer = undefined;
    this.#follower.parts.connections?.releaseWriters();
  }

  checkAlone(): void {
    checkNobodyHasOpen(this.#follower.parts.file.path);
  }

  async close(): Promise<void> {
    if (!this.#follower) return;
    this.release(this.#holds);
    await this.#follower.leave().catch(() => {});
    if (!this.#follower.tracker.foundStaleWal) this.#follower.parts.connections?.close();
  }

  #published<T>(work: () => T): Promise<T> {
    return this.#follower.inTurn(async () => {
      const result = work();
      await this.#follower.tracker.publish();
      return result;
    });
  }

  #add(event: CommitEvent | undefined): State {
    const { chronicle } = this.#follower.tracker;
    if (event) chronicle.append([{ events: [event], changes: [], tallies: [] }], chronicle.cursor);
    return chronicle.state;
  }

  async #holdWriters(): Promise<boolean> {
    const { parts, tracker, checkpointed } = this.#follower;
    if (parts.file.wal) return holdAtHead(checkpointed, HOLD_WAIT_MS);
    // Here the writer that has the lock may be waiting for our reader.
    tracker.unpin();
    return checkpointed.connections.holdWriters(HOLD_WAIT_MS) && tracker.catchUp(false);
  }

  #stretch(range: PageRange): Stretch {
    const { tracker } = this.#follower;
    const fill = (images: Buffer): void => tracker.readPages(range.first, images);
    return stretchOf(range, tracker.chronicle.terms, fill);
  }

  #copy(path: string): Copy | undefined {
    if (this.#follower.parts.file.wal) return undefined;
    const { terms, point } = this.#follower.tracker.chronicle;
    const { pageSize, lastPage } = terms;
    withFile(path, "w", (fd) => {
      for (let first = 1; first <= lastPage; ) {
        const { bytes } = this.#stretch({ first, last: lastPage });
        writeAt(fd, (first - 1) * pageSize, bytes);
        first += bytes.length / pageSize;
      }
    });
    return { pageSize, lastPage, position: point.position };
  }
}
