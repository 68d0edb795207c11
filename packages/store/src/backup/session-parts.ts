import type { SourceHealth, SourceLog } from "@stillopen/core";
import { checkNotSwapping } from "../location/identity.js";
import { checkNoReplacer } from "../updater/admission.js";
import type { Engine } from "../updater/engine.js";
import { whoIsPresent } from "../updater/presence.js";
import { scrub } from "./scrub.js";

// The parts of a store's session that only pass a question on to its engine.

export function logOf(engine: Engine): SourceLog {
  const { places, parts, meter, ledger, retirement } = engine;
  return {
    location: places.logs === places.data ? undefined : places.logs.location,
    head: () => engine.head(),
    read: (after, through) => engine.readLog(after, through),
    async mayBePast(position) {
      if (parts.sink.kind === "appending") return (await engine.head()) > position;
      // In a numbered log, an absent batch is the end, unless the backlog was given up.
      return (await parts.sink.read(position + 1)) !== undefined || retirement.wasGivenUp(position);
    },
    async kept() {
      const attachments = meter.hasVolume ? await ledger.attachments() : [];
      return meter.measure(
        attachments.flatMap(({ stamp, ...point }) => (stamp ? [{ ...point, stamp }] : [])),
      );
    },
    async retire() {
      await retirement.run(engine.replica.watermark);
    },
  };
}

export function healthOf(engine: Engine): SourceHealth {
  const { places, parts } = engine;
  return {
    async problems() {
      const damage = await engine.damage.read();
      return damage ? [`${damage} Restore the store from a backup.`] : [];
    },
    // Storage that is built on objects cannot lose a record unseen.
    ...(places.data.driver.openStorage && { scrub: (signal) => scrub(engine, signal) }),
    async updaters() {
      const present = await whoIsPresent(parts.coordinator);
      return present.flatMap(({ role, name }) => (role === "updater" ? [name] : []));
    },
    dataSets: async () => (await engine.state()).dataSets,
    // In this order, since a replacement shows by each of these before it lets go of the one above.
    async checkNotReplaced() {
      await checkNoReplacer(parts.coordinator, places.data.location);
      await checkNotSwapping(places.data);
      if (parts.sink.kind === "numbered") await parts.sink.floor();
    },
  };
}
