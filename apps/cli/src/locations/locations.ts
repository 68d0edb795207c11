import { statSync } from "node:fs";
import { type Driver, isDriver, UNNAMED } from "@stillopen/core";
import { local } from "@stillopen/driver-local";
import { usageError } from "../failure.js";
import { BUILT_IN_SCHEMES, type Scheme, type SchemeLoader } from "./schemes.js";
import { checkedPath } from "./typed-path.js";

/** Two letters or more, so that C:\data is a path. */
const SCHEME = /^\s*([a-z][a-z0-9+.-]+):/i;

/** Reads the locations of a command line. None of this contacts them. */
export class Locations {
  readonly #schemes = new Map<string, SchemeLoader>(Object.entries(BUILT_IN_SCHEMES));

  /** A package's scheme replaces a built-in or earlier one of the same name. */
  static async load(driverPackages: readonly string[]): Promise<Locations> {
    const locations = new Locations();
    for (const name of driverPackages) {
      const { loadDriverPackage } = await import("./driver-package.js");
      for (const [prefix, scheme] of await loadDriverPackage(name)) {
        locations.#schemes.set(prefix, async () => scheme);
      }
    }
    return locations;
  }

  async scheme(location: string): Promise<Scheme> {
    if (location === "") throw usageError("A location is empty.", "Give a path or a URL.");
    const name = schemeOf(location);
    if (name === undefined) return { driver: folderAt };
    const load = this.#schemes.get(name);
    if (load) return load();
    // The rest of the location is not shown: it may hold a secret.
    throw usageError(
      `The scheme "${name}:" is unknown; these are known: ${[...this.#schemes.keys()].join(", ")}.`,
      "Add it with --driver PACKAGE. For a folder with a colon in its name, start with ./",
    );
  }

  async optionalDriver(location: string | undefined): Promise<Driver | undefined> {
    return location === undefined ? undefined : this.driver(location);
  }

  async driver(location: string): Promise<Driver> {
    const scheme = await this.scheme(location);
    if (scheme.database) {
      throw usageError(
        `A "${schemeOf(location)}:" database is backed up as pages, which makes no sense here: this needs a store or a repository.`,
        "It serves as the source of backup, protect, status, mark and detach, and as the target of restore. Use the database's own tools for its rows.",
      );
    }
    const driver = await scheme.driver?.(location);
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
}

function schemeOf(location: string): string | undefined {
  return SCHEME.exec(location)?.[1]?.toLowerCase();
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
