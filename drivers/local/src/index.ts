import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Driver, StillOpenError } from "@stillopen/core";
import { FileCoordinator } from "./coordinator.js";
import { loadLmdb } from "./internal.js";
import { FileLogSink, measureLog } from "./log-sink.js";
import { FileObjects } from "./objects.js";

/** A folder on this machine, for a store, its logs or a repository. Nothing is created until used. */
export function local(path: string, ...surplus: []): Driver {
  if (surplus.some((each) => typeof each === "object")) {
    throw new StillOpenError("INVALID_ARGUMENT", "local() takes no options.", {
      hint: "Give them to the call that uses the location, such as openStore or openRepository.",
    });
  }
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
    openStorage: async () => (await loadLmdb()).openLmdbStorage(join(root, "data")),
    openLogSink: async () => new FileLogSink(logs),
    measureLog: (segments) => measureLog(logs, segments),
    openCoordinator: async () => new FileCoordinator(logs),
  };
}

/** Two spellings of one folder must give one location, even before the folder exists. */
function withoutLinks(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(withoutLinks(dirname(path)), basename(path));
}
