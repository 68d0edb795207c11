import { printError } from "../output/error.js";

/** Undoes the set-up, last thing first. One failure does not stop the rest. */
export class CleanUp {
  readonly #tasks: { readonly what: string; readonly remove: () => Promise<void> }[] = [];

  add(what: string, remove: () => Promise<void>): void {
    this.#tasks.unshift({ what, remove });
  }

  /** Whether everything went. What did not is named. */
  async run(): Promise<boolean> {
    let clean = true;
    for (const { what, remove } of this.#tasks) {
      await remove().catch((error: unknown) => {
        clean = false;
        console.error(`Could not remove ${what}; please do.`);
        printError(error);
      });
    }
    return clean;
  }
}
