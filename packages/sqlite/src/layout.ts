import { join } from "node:path";
import { padded } from "@stillopen/core";

/** What SQLite keeps beside a database. */
export const COMPANIONS = ["-wal", "-shm", "-journal"] as const;

/** Where everything about one database lies. docs/sqlite.md describes the files. */
export class Layout {
  readonly database: string;
  readonly folder: string;
  readonly state: string;
  /** A restore's state, which counts once its file has taken the database's place. */
  readonly nextState: string;
  /** The folder of a restore that is under way, and the file that it builds there. */
  readonly restoring: string;
  readonly restoredFile: string;

  constructor(database: string) {
    this.database = database;
    this.folder = `${database}-stillopen`;
    this.state = join(this.folder, "state");
    this.nextState = join(this.folder, "state-next");
    this.restoring = join(this.folder, "restoring");
    this.restoredFile = join(this.restoring, "database");
  }

  timeline(id: string): string {
    return join(this.folder, id);
  }

  spool(timeline: string): string {
    return join(this.folder, timeline, "spool");
  }

  /** The segment that holds the commits after a position. */
  segment(timeline: string, after: number): string {
    return join(this.spool(timeline), padded(after));
  }
}
