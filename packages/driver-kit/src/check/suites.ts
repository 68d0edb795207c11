import type { ObjectStore } from "@stillopen/core";
import {
  ObjectCoordinator,
  ObjectLogSink,
  ObjectStorage,
  Objects,
  objectDriver,
  PLAIN,
  Vault,
} from "@stillopen/objects/internal";
import type { PlaceFactory } from "../place.js";
import {
  coordinatorSuite,
  dataSetStorageSuite,
  logSinkSuite,
  objectStoreSuite,
} from "../suites/contracts.js";
import type { Case, SuiteOptions } from "../suites/suite.js";
import type { Scratch } from "./scratch.js";

/** What `checkDriver` runs, by the name of the contract. The others are built on the first. */
export function suitesOn(scratch: Scratch, options: SuiteOptions): Record<string, Case[]> {
  /** Each case gets a folder of its own, and `open` builds a handle on it. */
  function placesOf<Handle>(open: (objects: ObjectStore) => Handle): PlaceFactory<Handle> {
    return () => {
      const objects = scratch.fresh();
      return { open: () => open(objects) };
    };
  }

  function built<Handle>(Part: new (vault: Vault) => Handle): PlaceFactory<Handle> {
    return placesOf((objects) => new Part(new Vault(new Objects(objectDriver(objects)), PLAIN)));
  }

  return {
    ObjectStore: objectStoreSuite(
      placesOf((objects) => objects),
      options,
    ),
    DataSetStorage: dataSetStorageSuite(built(ObjectStorage), options),
    LogSink: logSinkSuite(built(ObjectLogSink), { ...options, kind: "numbered" }),
    Coordinator: coordinatorSuite(built(ObjectCoordinator), options),
  };
}
