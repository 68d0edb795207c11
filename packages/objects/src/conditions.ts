import { StillOpenError } from "@stillopen/core";
import type { Objects } from "./objects.js";
import { randomId } from "./random-id.js";

const PROBE = "probe-";

/** A probe can stay behind, and means nothing. */
export function isProbe(name: string): boolean {
  return new RegExp(`^${PROBE}[0-9a-f]{16}$`).test(name);
}

/** Throws if the server lets a create replace an object. */
export async function checkConditions(objects: Objects): Promise<void> {
  const name = PROBE + randomId();
  await objects.create(name, Buffer.from(randomId()));
  const second = await objects.create(name, Buffer.from(randomId()));
  await objects.delete([name]).catch(() => {});
  if (second === "exists") return;
  throw new StillOpenError(
    "UNSUPPORTED",
    `${objects.driver.location} ignores conditional writes, so it cannot decide the order of commits.`,
    { hint: "Keep the store on a server that honours them. This one will do for a repository." },
  );
}

/** The same in one request, for a location that is ours already. It leaves its probe there for the next time. */
export async function checkConditionsAgain(objects: Objects): Promise<void> {
  const name = PROBE + "0".repeat(16);
  for (let tries = 0; tries < 2; tries++)
    if ((await objects.createUnlessTaken(name, Buffer.from(randomId()))) === "exists") return;
  // Either the server replaced it, or someone deleted it in between.
  await objects.delete([name]).catch(() => {});
  await checkConditions(objects);
}
