import { linkSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { randomId } from "@stillopen/objects";
import { createFolder, ifPresent, syncPath } from "../disk.js";
import { COMPANIONS, Layout } from "../layout.js";
import { timelinesIn } from "../state/sharing.js";

/** A folder beside the database, in which what a restore displaces can be opened as it was. */
export class Aside {
  readonly folder: string;
  readonly #from: Layout;
  readonly #to: Layout;
  readonly #timelines: string[];

  constructor(layout: Layout) {
    const time = new Date().toISOString().replaceAll(/[-:]|\.\d+/g, "");
    this.folder = `${layout.asidePrefix}${time}-${randomId().slice(0, 4)}`;
    this.#from = layout;
    this.#to = new Layout(join(this.folder, basename(layout.database)));
    this.#timelines = timelinesIn(layout);
  }

  /** Before the new file comes. The old one stays too, so that no app finds the path empty. */
  takeFiles(): void {
    const [from, to] = [this.#from, this.#to];
    createFolder(this.folder, from.folder);
    createFolder(to.folder);
    ifPresent(() => linkSync(from.database, to.database));
    ifPresent(() => linkSync(from.state, to.state));
    // A stale WAL or journal would be applied to the new file.
    for (const companion of COMPANIONS)
      ifPresent(() => renameSync(from.database + companion, to.database + companion));
    for (const folder of [to.folder, this.folder, dirname(this.folder)]) syncPath(folder);
  }

  /** Afterwards: until then the old database needs them. */
  takeSpools(): void {
    for (const id of this.#timelines) renameSync(this.#from.timeline(id), this.#to.timeline(id));
  }
}
