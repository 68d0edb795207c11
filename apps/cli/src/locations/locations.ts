import { statSync } from "node:fs";
import { type Driver, isDriver, type SourcePattern, UNNAMED } from "@stillopen/core";
import { local } from "@stillopen/driver-local";
import { loadLmdb } from "@stillopen/driver-local/internal";
import { usageError } from "../failure.js";
import { BUILT_IN_SCHEMES, type PluginSource, type Scheme, type SqliteFlags } from "./plugin.js";
import { checkedPath, schemeOf } from "./typed-path.js";

export const loadStore = () => import("@stillopen/store");

/** Reads the locations of a command line. None of this contacts them. */
export class Locations {
  readonly #schemes = new Map<string, Scheme>(Object.entries(BUILT_IN_SCHEMES));

  /** A plug-in's scheme replaces a built-in or earlier one of the same name. */
  static async load(plugins: readonly string[]): Promise<Locations> {
    const locations = new Locations();
    for (const plugin of plugins) {
      const { loadPlugin } = await import("./load-plugin.js");
      for (const [name, scheme] of await loadPlugin(plugin)) locations.#schemes.set(name, scheme);
    }
    return locations;
  }

  /** Loading a kind's package tells a drill how to check it. What --plugin names is loaded already. */
  async loadKind(kind: string): Promise<void> {
    const scheme = this.#schemes.get(kind);
    if (scheme && "load" in scheme) await scheme.load?.();
  }

  /** Loads the code that a source or a target at this location will need. */
  async preload(location: string): Promise<void> {
    const scheme = this.#scheme(location);
    if ("source" in scheme) await scheme.load?.();
    else await Promise.all([loadStore(), scheme.driver === folderAt && loadLmdb()]);
  }

  /** Undefined where the location is a driver's. */
  openerOf(
    location: string,
  ): ((flags: SqliteFlags) => Promise<PluginSource | SourcePattern>) | undefined {
    const scheme = this.#scheme(location);
    if ("driver" in scheme) return undefined;
    return (flags) => scheme.source(checkedPath(location.slice(location.indexOf(":") + 1)), flags);
  }

  async optionalDriver(location: string | undefined): Promise<Driver | undefined> {
    return location === undefined ? undefined : this.driver(location);
  }

  async driver(location: string): Promise<Driver> {
    const scheme = this.#scheme(location);
    if ("source" in scheme) {
      const name = schemeOf(location);
      const what =
        { sqlite: "database is backed up as pages", folder: "location is a folder of files" }[
          name as string
        ] ?? "location is a plug-in's source";
      throw usageError(
        `A "${name}:" ${what}, which makes no sense here: this needs a store or a repository.`,
        "It serves as a source, as in backup, protect and log, and as the target of restore. For what a database holds, use query.",
      );
    }
    const driver = await scheme.driver(location);
    if (isDriver(driver)) {
      // Messages, detach and status go by the location. What follows "?" or precedes "@" may be a secret.
      const typed = location
        .replace(/[?#].*/s, "")
        .replace(/\/\/[^/]*@/, "//")
        .replace(/\/+$/, "");
      return driver.location === UNNAMED ? { ...driver, location: typed } : driver;
    }
    throw usageError(
      `The scheme "${schemeOf(location)}:" gives no driver, which is needed here.`,
      "A driver package maps each scheme to a function from a URL to a driver.",
    );
  }

  #scheme(location: string): Scheme {
    if (location === "") throw usageError("A location is empty.", "Give a path or a URL.");
    const name = schemeOf(location);
    const scheme = name === undefined ? { driver: folderAt } : this.#schemes.get(name);
    if (scheme) return scheme;
    // The rest of the location is not shown: it may hold a secret.
    throw usageError(
      `The scheme "${name}:" is unknown; these are known: ${[...this.#schemes.keys()].join(", ")}.`,
      "Add it with --plugin PACKAGE (or --driver). For a folder with a colon in its name, start with ./",
    );
  }
}

function folderAt(path: string): Driver {
  if (!isFile(path)) return local(checkedPath(path));
  throw usageError(
    `${path} is a file, and a store or a repository is a folder.`,
    `For a SQLite database, write sqlite:${path}`,
  );
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    // The driver says what is wrong.
    return false;
  }
}
