import { type Driver, StillOpenError } from "@stillopen/core";
import { locationWithin } from "./location-settings.js";
import { optionalMethodsOf } from "./optional-methods.js";

/** A folder within a location, as a location of its own. */
export function subfolderOf(driver: Driver, folder: string): Driver {
  if (driver.under) return driver.under(folder);
  if (driver.openStorage || driver.openLogSink || driver.openCoordinator) {
    throw new StillOpenError(
      "UNSUPPORTED",
      `The driver for ${driver.location} has no subfolders.`,
      {
        hint: "Restore to a new location instead.",
      },
    );
  }
  const { objects } = driver;
  const inside = (name: string): string => `${folder}/${name}`;
  return {
    location: locationWithin(driver.location, folder),
    remote: driver.remote,
    objects: {
      keepsNoBytes: objects.keepsNoBytes,
      ...optionalMethodsOf(objects, `${folder}/`),
      create: (name, bytes, options) => objects.create(inside(name), bytes, options),
      read: (name, options) => objects.read(inside(name), options),
      stat: (name, options) => objects.stat(inside(name), options),
      delete: (names, options) => objects.delete(names.map(inside), options),
      async *list(prefix, options) {
        for await (const { name, size } of objects.list(inside(prefix), options)) {
          yield { name: name.slice(folder.length + 1), size };
        }
      },
    },
  };
}
