import { StillOpenError } from "@stillopen/core";
import Database from "better-sqlite3";
import { codeOf } from "../failure.js";
import type { DatabaseFile } from "./database-file.js";
import type { WalIndex } from "./wal.js";

const BUSY_MS = 10_000;
const NEVER_SET = new Int32Array(new SharedArrayBuffer(4));

/** For waits too short for a timer. This process serves nothing else meanwhile. */
export function pause(ms: number): void {
  Atomics.wait(NEVER_SET, 0, 0, ms);
}

/** Our hold on SQLite's locks. No statement here changes the database's content. */
export class Connections {
  readonly #file: DatabaseFile;
  /** Takes the write lock. */
  readonly #gate: Database.Database;
  #reader: Database.Database;
  #spare: Database.Database;

  constructor(file: DatabaseFile) {
    const open = (timeout: number) =>
      new Database(file.path, { fileMustExist: true, timeout }).unsafeMode();
    this.#file = file;
    this.#gate = open(0);
    this.#reader = open(BUSY_MS);
    this.#spare = open(BUSY_MS);
  }

  get holdsWriters(): boolean {
    return this.#gate.inTransaction;
  }

  enableWal(): void {
    // SQLite does not wait for this lock by itself. The last try reports the failure.
    const enable = (): unknown => onAnySchema(this.#gate, "journal_mode = WAL");
    if (!this.#whileBusy(BUSY_MS, enable)) enable();
  }

  /**
   * Begins a read transaction. In WAL mode the one before it stays until `dropOlder`, so that there
   * is no moment in which a checkpoint could pass frames that have not been copied.
   */
  beginRead(): void {
    if (this.#file.wal) [this.#reader, this.#spare] = [this.#spare, this.#reader];
    end(this.#reader);
    this.#reader.exec("BEGIN; PRAGMA schema_version");
    if (this.#file.wal) return;
    this.#file.readHeader();
    if (onAnySchema(this.#reader, "journal_mode") === "wal") this.#file.openWal();
  }

  dropOlder(): void {
    end(this.#spare);
  }

  endReads(): void {
    end(this.#spare);
    end(this.#reader);
  }

  /** Outside WAL mode: differs once anyone has committed. */
  dataVersion(): unknown {
    return this.#reader.pragma("data_version", { simple: true });
  }

  index(): WalIndex {
    for (const deadline = performance.now() + BUSY_MS; performance.now() < deadline; pause(0.1)) {
      const index = this.#file.index();
      if (index) return index;
      // If its writer was killed, any reader repairs it.
      this.#whileBusy(0, () => this.#gate.pragma("schema_version"));
    }
    throw new StillOpenError("LOCKED", `The WAL index of ${this.#file.path} does not settle.`, {
      hint: "A process may have been stopped in the middle of a commit. Resume it or end it.",
    });
  }

  /** Waits for nobody, and goes as far as the readers allow, ours included. False if another is running. */
  checkpoint(): boolean {
    let busy: unknown = 1;
    this.#whileBusy(0, () => {
      busy = onAnySchema(this.#spare, "wal_checkpoint(PASSIVE)");
    });
    return busy === 0;
  }

  /** Gives up at once if anyone is using the WAL. */
  truncateWal(): void {
    this.#whileBusy(0, () => onAnySchema(this.#gate, "wal_checkpoint(TRUNCATE)"));
  }

  /** Tries often, because busy writers leave the lock free for microseconds only. */
  holdWriters(waitMs: number): boolean {
    return !this.holdsWriters && this.#whileBusy(waitMs, () => this.#gate.exec("BEGIN IMMEDIATE"));
  }

  releaseWriters(): void {
    end(this.#gate);
  }

  close(): void {
    for (const connection of [this.#gate, this.#spare, this.#reader]) connection.close();
  }

  #whileBusy(waitMs: number, work: () => unknown): boolean {
    for (const deadline = performance.now() + waitMs; ; pause(0.1)) {
      try {
        work();
        return true;
      } catch (error) {
        if (!codeOf(error).startsWith("SQLITE_BUSY")) throw error;
        if (performance.now() >= deadline) return false;
      }
    }
  }
}

/**
 * For a pragma that makes SQLite read the schema, which may be one that only the app's SQLite can
 * parse. The setting does not stay, since it would also pass a file that is cut short.
 */
function onAnySchema(connection: Database.Database, pragma: string): unknown {
  connection.exec("PRAGMA writable_schema = ON");
  try {
    return connection.pragma(pragma, { simple: true });
  } finally {
    connection.exec("PRAGMA writable_schema = OFF");
  }
}

function end(connection: Database.Database): void {
  if (connection.inTransaction) connection.exec("ROLLBACK");
}
