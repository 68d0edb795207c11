import { StillOpenError } from "@stillopen/core";
import type { Objects } from "./objects.js";
import { randomId } from "./random-id.js";

const PROBE = "probe-";

/** A probe stays behind if its writer is killed, and means nothing. */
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
