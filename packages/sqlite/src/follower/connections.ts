import { existsSync } from "node:fs";
import { wait } from "@stillopen/objects/internal";
import { sizeAt } from "@stillopen/source-kit/files";
import { connect } from "../binding.js";
import type { DatabaseFile } from "./database-file.js";
import { keepWalFiles, letWalFilesGo, Presence } from "./presence.js";
import { ReadSlots } from "./read-slots.js";
import { attempt, ON_ANY_SCHEMA, Readers } from "./readers.js";
import { pause, whenFree, within } from "./retry.js";
import { isBlank, isWrittenBack, type Wal, type WalIndex } from "./wal.js";
import { WalScan } from "./wal-scan.js";

/** Only there do we have locks on single bytes that SQLite's own respect. */
export const LOCKS_DIRECTLY = process.platform === "linux";
/** A writer is in the middle of the index's header for nanoseconds, unless it was killed or stopped. */
const TORN_MS = 20;
/** An app that has not come back in this time is unlikely to meet the locks of our own last close. */
const LINGER_MS = 50;

/** Whatever else we are doing. SQLite gives up on a read slot after ten seconds. */
const GATE_MS = 1000;

/** Those in this process whose app is waiting for them, and the timer that ends each wait. */
const gates = new Map<Connections, NodeJS.Timeout>();
/** Connections that must never be closed, even by the collector, since that would checkpoint. */
const leftOpen: Readers[] = [];

/** Our hold on SQLite's locks. It never takes the write lock of a WAL that is in use. */
export class Connections {
  /** In WAL mode, where we lock directly. Otherwise read transactions do their job. */
  slots: ReadSlots | undefined;
  #presence: Presence | undefined;
  readonly #file: DatabaseFile;
  readonly #readers: Readers;
  readonly #scan = new WalScan();
  #wasUsed = false;

  constructor(file: DatabaseFile) {
    this.#file = file;
    this.#readers = new Readers(file.path);
  }

  get holdsWriters(): boolean {
    return this.slots?.isGated ?? this.#readers.isOpen("hold");
  }

  /** Whether the app has closed the database, and left an index or a WAL for us to empty. */
  get isLeftToUs(): boolean {
    return !!this.#presence && !isBlank(this.#file.indexFd as number) && this.#presence.isAlone;
  }

  /** Whether no app has used this WAL's index for as long as we have followed it. */
  get isUnvisited(): boolean {
    return (
      !!this.#presence &&
      !this.#wasUsed &&
      this.#presence.isAlone &&
      isBlank(this.#file.indexFd as number)
    );
  }

  async enableWal(): Promise<void> {
    const { path, isWalMode } = this.#file;
    if (isWalMode) return;
    const connection = connect(path);
    await whenFree(path, () =>
      attempt(connection, `${ON_ANY_SCHEMA} PRAGMA journal_mode = WAL`),
    ).finally(() => connection.close());
  }

  /**
   * From here on no frame is lost, and outside WAL mode nobody commits. With `holdBack`, the file gets
   * no frame past the index that this returns. Call `advance` once that has been copied.
   */
  async beginRead(holdBack: boolean): Promise<WalIndex | undefined> {
    const file = this.#file;
    // With nothing new in the WAL, slot 0 is pin enough. Another slot would keep the next writer from
    // resetting the WAL, and fail a blocking checkpoint of the app's.
    const rested = this.slots?.isResting ? file.index() : undefined;
    this.#wasUsed ||= rested !== undefined;
    if (rested && isWrittenBack(rested)) return rested;
    if (!this.#pin(holdBack)) await whenFree(file.path, () => this.#pin(holdBack));
    if (!file.wal) return undefined;
    const { wal, pageSize } = file;
    const indexFd = file.indexFd as number;
    const index =
      file.index() ?? (await within(isBlank(indexFd) ? 0 : TORN_MS, () => file.index()));
    this.#wasUsed ||= index !== undefined;
    return (
      index ?? whenFree(file.path, () => file.index() ?? this.#scan.index(wal, indexFd, pageSize))
    );
  }

  advance(copied: WalIndex, holdBack: boolean): void {
    this.slots?.advance(copied, holdBack);
    this.#readers.end("older");
  }

  endReads(): void {
    this.slots?.unpin();
    this.#readers.end("older");
    this.#readers.end("newer");
  }

  /** For a follower that another leads, which would otherwise take it for the app. */
  standBy(): void {
    this.endReads();
    if (!this.holdsWriters) this.#presence?.leave();
  }

  /**
   * Runs work that may checkpoint. A checkpoint waits for nobody, and goes as far as readers allow. It
   * takes no read slot, so it works while the writers are held.
   */
  async withCheckpoints(work: (checkpoint: () => void) => void | Promise<void>): Promise<void> {
    if (!this.#file.isInPlace || !this.#file.isWalInPlace) return;
    const connection = connect(this.#file.path);
    try {
      if (attempt(connection, `${ON_ANY_SCHEMA} SELECT 1 FROM sqlite_schema WHERE 0`))
        await work(() => {
          // It can block this process for seconds, which another database's app must not wait out.
          if (gates.size === Number(gates.has(this)))
            attempt(connection, "PRAGMA wal_checkpoint(PASSIVE)");
        });
    } finally {
      connection.close();
    }
  }

  /** Once the app has left, and only if the WAL is still as it was copied, and is written back. */
  emptyWal(copied: WalIndex | undefined = this.#file.index()): void {
    if (!copied || !this.slots?.rest(copied)) return;
    this.#presence?.emptyWal(() => {
      const index = this.#file.index();
      return index?.header === copied.header && isWrittenBack(index);
    });
  }

  /**
   * Makes transactions wait, with no error: in WAL mode before they start, and otherwise as they commit.
   * False, with nobody held, if some transaction did not end in time.
   */
  holdWriters(waitMs: number): boolean {
    if (this.holdsWriters || (this.#file.wal && !this.slots)) return false;
    for (const deadline = performance.now() + waitMs; ; pause(0.05)) {
      if (this.slots ? this.slots.closeGate() : this.#readers.begin("hold"))
        return this.#timeGate();
      if (performance.now() >= deadline) break;
    }
    this.releaseWriters();
    return false;
  }

  /** After `holdWriters` has failed: holds new transactions, and gives short ones a moment to end. */
  holdNewWriters(waitMs: number): boolean {
    if (!this.slots || this.holdsWriters) return false;
    this.slots.pin(false);
    for (const deadline = performance.now() + waitMs; performance.now() < deadline; pause(1))
      this.slots.closeGateAround();
    return this.#timeGate();
  }

  releaseWriters(): void {
    clearTimeout(gates.get(this));
    gates.delete(this);
    this.slots?.openGate();
    this.#readers.end("hold");
  }

  /** Does what the last connection's close does, if nobody else has the database open. */
  async close(mayCheckpoint: boolean): Promise<void> {
    this.releaseWriters();
    this.endReads();
    const [file, presence] = [this.#file, this.#presence];
    if (mayCheckpoint) this.#readers.close();
    else leftOpen.push(this.#readers);
    if (!mayCheckpoint || !presence?.join() || !presence.isAlone) return;
    const isUnfinished = (): boolean => sizeAt(`${file.path}-wal`) > 0;
    const before = file.index()?.header;
    if (this.#wasUsed || isUnfinished()) await wait(LINGER_MS);
    if (!presence.isAlone) return;
    const hasReturned = file.index()?.header !== before;
    await within(GATE_MS, () => gates.size === 0);
    if (isUnfinished()) await this.withCheckpoints((checkpoint) => checkpoint());
    this.emptyWal();
    if (!hasReturned) presence.removeFiles();
  }

  #timeGate(): boolean {
    if (this.slots?.isGated)
      gates.set(
        this,
        setTimeout(() => this.releaseWriters(), GATE_MS),
      );
    return this.holdsWriters;
  }

  #pin(holdBack: boolean): boolean {
    const file = this.#file;
    // SQLite has to roll back a change of journal mode that was cut short.
    const isWal = (): boolean => file.isWalMode && sizeAt(`${file.path}-journal`) === 0;
    if (LOCKS_DIRECTLY && !this.slots && isWal()) {
      if (!keepWalFiles(file)) return false;
      if (isWal()) this.#lockDirectly();
      else letWalFilesGo(file);
    }
    if (this.slots) return !!this.#presence?.join() && this.slots.pin(holdBack);

    if (file.wal) this.#readers.age();
    if (!this.#readers.begin("newer")) return false;
    if (file.wal) return true;
    file.readHeader();
    if (!existsSync(`${file.path}-wal`) || !existsSync(`${file.path}-shm`)) return true;
    if (!LOCKS_DIRECTLY) file.openWal();
    else if (keepWalFiles(file)) this.#lockDirectly();
    else return false;
    return this.#pin(holdBack);
  }

  #lockDirectly(): void {
    const file = this.#file;
    file.readHeader();
    file.openWal();
    const indexFd = file.indexFd as number;
    this.#presence = new Presence(file, indexFd, (file.wal as Wal).fd);
    this.slots = new ReadSlots(indexFd);
    this.#readers.close();
  }
}
