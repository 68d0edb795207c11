import type { Observation } from "@stillopen/core";
import { messageOf } from "@stillopen/core/internal";
import type { Owned } from "../others.js";
import { type Path, quoted } from "../paths.js";

/** What the tree has and its records lack, with the reasons. */
export class Omissions {
  readonly #missing = new Map<Path, string>();
  readonly #leftOut = new Map<Path, string>();

  /** The cause may pass with no event, so these are looked at again each time. */
  get missingPaths(): Path[] {
    return [...this.#missing.keys()];
  }

  get sentences(): Pick<Observation, "missing" | "leftOut"> {
    return {
      missing: [...new Set(this.#missing.values())],
      leftOut: [...new Set(this.#leftOut.values())],
    };
  }

  clear(path: Path): void {
    this.#missing.delete(path);
    this.#leftOut.delete(path);
  }

  unreadable(path: Path, error: unknown): void {
    // Node's message goes on with the call and the whole path.
    this.#missing.set(path, `${quoted(path)} cannot be read (${messageOf(error).split(",")[0]}).`);
  }

  restless(path: Path): void {
    this.#missing.set(path, `${quoted(path)} never stood still while it was read.`);
  }

  /** `path` is the database's own, or that of a file that SQLite keeps beside it. */
  database(path: Path, database: Path, use: "source" | "live"): void {
    if (use === "source") {
      this.#leftOut.set(
        path,
        `${quoted(database)} is a SQLite database, and is left to its own source.`,
      );
      return;
    }
    const hint = "Give it as a source of its own (sqlite:PATH), or exclude it.";
    this.#missing.set(
      path,
      `${quoted(database)} is a SQLite database in use, which a plain copy would tear. ${hint}`,
    );
  }

  owned(path: Path, what: Owned): void {
    const fate = what === "a store" ? "is left to its own source" : "is left out";
    this.#leftOut.set(path, `${quoted(path)} is ${what}, and ${fate}.`);
  }

  special(path: Path): void {
    this.#leftOut.set(path, `${quoted(path)} is a pipe, a socket or a device, and is left out.`);
  }
}
