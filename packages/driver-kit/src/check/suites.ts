import type { ObjectStore } from "@stillopen/core";
import type { PlaceFactory } from "../place.js";
import { objectStoreSuite } from "../suites/contracts.js";
import type { Case, SuiteOptions } from "../suites/suite.js";
import type { Scratch } from "./scratch.js";

/** What `checkDriver` runs, by the name of the contract. */
export function suitesOn(scratch: Scratch, options: SuiteOptions): Record<string, Case[]> {
  /** Each case gets a folder of its own, and `open` builds a handle on it. */
  function placesOf<Handle>(
    open: (objects: ObjectStore) => Handle | Promise<Handle>,
  ): PlaceFactory<Handle> {
    return () => {
      const objects = scratch.fresh();
      return { open: () => open(objects) };
    };
  }

  return {
    ObjectStore: objectStoreSuite(
      placesOf((objects) => objects),
      options,
    ),
  };
}
