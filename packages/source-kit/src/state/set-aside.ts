import { renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { randomId } from "@stillopen/objects";
import { createFolder, syncFolderSync } from "../files/index.js";
import { StateLayout } from "./layout.js";
import { timelinesIn } from "./sharing.js";

/** A folder beside a source's data, in which what a restore displaces can be opened as it was. */
export class Aside {
  readonly folder: string;
  readonly #from: StateLayout;
  readonly #to: StateLayout;
  readonly #timelines: readonly string[];

  constructor(layout: StateLayout, timelines: readonly string[] = timelinesIn(layout)) {
    const time = new Date().toISOString().replaceAll(/[-:]|\.\d+/g, "");
    this.folder = `${layout.asidePrefix}${time}-${randomId().slice(0, 4)}`;
    this.#from = layout;
    this.#to = new StateLayout(join(this.folder, basename(layout.database)));
    this.#timelines = timelines;
  }

  /** Makes the folder, has `move` bring the old files to their places in it, and makes that durable. */
  takeFiles(move: (to: StateLayout) => void): void {
    createFolder(this.folder, this.#from.folder);
    createFolder(this.#to.folder);
    move(this.#to);
    for (const folder of [this.#to.folder, this.folder, dirname(this.folder)])
      syncFolderSync(folder);
  }

  /** Once the new data is in place: until then the old needs its state. */
  takeTimelines(): void {
    for (const id of this.#timelines) renameSync(this.#from.timeline(id), this.#to.timeline(id));
  }
}
