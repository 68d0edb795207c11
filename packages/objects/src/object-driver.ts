import {
  checkOptions,
  type Driver,
  havingMethods,
  type ObjectStore,
  UNNAMED,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { optionalMethodsOf } from "./optional-methods.js";

export interface ObjectDriverOptions {
  /** Names the place in messages, and to `detach` and `status`. It must hold no secret. */
  readonly location?: string;
}

const METHODS = ["create", "read", "stat", "list", "delete"];

/** A whole driver from the five ObjectStore methods. It counts as remote. */
export function objectDriver(objects: ObjectStore, options: ObjectDriverOptions = {}): Driver {
  checkOptions(
    "objectDriver",
    {
      objects: havingMethods(`an object with ${METHODS.join(", ")}`, ...METHODS),
      location: v.optional(v.string()),
    },
    { ...options, objects },
  );
  return {
    location: options.location ?? UNNAMED,
    remote: true,
    // A method may answer, or throw, without a promise.
    objects: {
      keepsNoBytes: objects.keepsNoBytes,
      ...optionalMethodsOf(objects),
      create: async (name, bytes, options) => objects.create(name, bytes, options),
      read: async (name, options) => objects.read(name, options),
      stat: async (name, options) => objects.stat(name, options),
      delete: async (names, options) => objects.delete(names, options),
      async *list(prefix, options) {
        yield* await objects.list(prefix, options);
      },
    },
  };
}
