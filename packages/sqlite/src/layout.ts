import { join } from "node:path";
import { padded } from "@stillopen/core/internal";
import { StateLayout } from "@stillopen/source-kit";

/** What SQLite keeps beside a database. */
export const COMPANIONS = ["-wal", "-shm", "-journal"] as const;

/** Followed by the name of a backup's lease: its copy of a database that is not in WAL mode. */
export const COPY_PREFIX = "copy-of-";

/** Where everything about one database lies. docs/internals/sqlite.md describes the files. */
export class Layout extends StateLayout {
  readonly state: string;
  /** A second copy of what cannot be found out again if the state file is damaged. */
  readonly identity: string;
  readonly reserve: string;
  /** A restore's state, which counts once its file has taken the database's place. */
  readonly nextState: string;
  /** Where a refresh has brought the database. */
  readonly standby: string;
  /** The file of the last restore, if its structure was broken. */
  readonly unsoundFile: string;

  constructor(database: string, folder?: string) {
    super(database, folder);
    this.identity = join(this.folder, "identity");
    this.reserve = join(this.folder, "reserve");
    this.state = join(this.folder, "state");
    this.nextState = join(this.folder, "state-next");
    this.standby = join(this.folder, "standby");
    this.unsoundFile = join(this.folder, "unsound");
  }

  spool(timeline: string): string {
    return join(this.folder, timeline, "spool");
  }

  /** The segment that holds the commits after a position. */
  segment(timeline: string, after: number): string {
    return join(this.spool(timeline), padded(after));
  }
}
