import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Driver, StillOpenError } from "@stillopen/core";
import { FileCoordinator } from "./coordinator.js";
import { FileLogSink, measureLog } from "./log-sink.js";
import { FileObjects } from "./objects.js";

/** A folder on this machine, for a store, its logs or a repository. Nothing is created until used. */
export function local(path: string): Driver {
  if (typeof path !== "string" || path === "" || path.includes("\0") || /^\w+:\/\//.test(path)) {
    throw new StillOpenError("INVALID_ARGUMENT", "local() takes the path of a folder.", {
      hint: "For a URL, use that service's driver.",
    });
  }
  const root = resolve(path);
  const logs = join(root, "log");
  const objects = new FileObjects(root, logs);
  let location: string | undefined;
  return {
    get location(): string {
      location ??= withoutLinks(root);
      return location;
    },
    remote: false,
    objects,
    under: (folder) => local(join(root, folder)),
    move: (from, to) => objects.move(from, to),
    fingerprint: (name) => objects.fingerprint(name),
    // Loaded on demand, so that a repository on disk does not pay for LMDB.
    openStorage: async () =>
      (await import("./lmdb/storage.js")).openLmdbStorage(join(root, "data")),
    openLogSink: async () => new FileLogSink(logs),
    measureLog: (segments) => measureLog(logs, segments),
    openCoordinator: async () => new FileCoordinator(logs),
  };
}

/** Two spellings of one folder must give one location, even before the folder exists. */
function withoutLinks(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(withoutLinks(dirname(path)), basename(path));
}
