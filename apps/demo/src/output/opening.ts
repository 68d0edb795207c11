import { CREDIT } from "../cities.js";
import type { Location } from "../setup/location.js";
import type { Places } from "../setup/places.js";

export function printOpening({ data, logs, repository }: Places): void {
  console.log(`StillOpen: back up a store that never closes, and restore it to any commit.
${CREDIT}

  data        ${describe(data)}
  logs        ${describe(logs)}
  repository  ${describe(repository)}

Each line gives the time, the last acknowledged position, and how many moves each of
the updaters A to D has committed. An x is a dead updater.`);
}

function describe({ path, azurite }: Location): string {
  return JSON.stringify(path) + (azurite ? " (on an Azurite that the demo started)" : "");
}
