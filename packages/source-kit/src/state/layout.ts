import { hash } from "node:crypto";
import { lstatSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { visible } from "../files/disk.js";
import { INNER_STATE, REPLACED } from "../files/volume.js";

/** Where a source's state lies: by default in a folder beside its data. */
export class StateLayout {
  /** The source's own file or folder. */
  readonly database: string;
  readonly folder: string;
  /** Whether the state folder lies within the data's own folder, or else neither there nor beside it. */
  readonly isInner: boolean;
  readonly isStandIn: boolean;
  /** The folder of a restore that is under way, and the file or folder that it builds there. */
  readonly restoring: string;
  readonly restoredFile: string;
  /** How the paths of the folders start that hold what restores displaced. */
  readonly asidePrefix: string;

  /** `restoring` is given for a folder that cannot be renamed, and lies within it. */
  constructor(database: string, folder?: string, restoring?: string) {
    const beside = `${database}-stillopen`;
    this.database = database;
    this.folder = folder ?? beside;
    this.isInner = this.folder === join(database, INNER_STATE);
    this.isStandIn = this.folder !== beside && !this.isInner;
    this.restoring = restoring ?? join(this.folder, "restoring");
    this.restoredFile = join(this.restoring, "database");
    this.asidePrefix = restoring ? join(database, REPLACED) : `${database}-replaced-`;
  }

  /** The folder of all that belongs to one history. */
  timeline(id: string): string {
    return join(this.folder, id);
  }
}

/** The folders of this user that can keep the state of a source beside which nothing can be written, best first. */
export function standInsFor(database: string): string[] {
  const home = process.env.XDG_STATE_HOME || visible(() => join(homedir(), ".local", "state"));
  const shared = join(tmpdir(), `stillopen-state-${process.geteuid?.() ?? ""}`);
  // Anyone can make that name, and so plant a state or read our data.
  const found = visible(() => lstatSync(shared));
  const isOurs = !found || (found.isDirectory() && found.uid === process.geteuid?.());
  const name = hash("sha256", database).slice(0, 32);
  return [home && join(home, "stillopen"), isOurs && shared].flatMap((base) =>
    base ? [join(base, name)] : [],
  );
}
