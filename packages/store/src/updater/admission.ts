import { type Coordinator, StillOpenError } from "@stillopen/core";
import { wait } from "@stillopen/objects/internal";
import { Presence, type Present, type Role, whoIsPresent } from "./presence.js";

const UPDATER_TRIES = 5;

export interface Applicant {
  readonly role: Role;
  readonly name: string;
  readonly exclusive: boolean;
}

/** Shows a handle to the others, unless something keeps it out. */
export async function admit(
  coordinator: Coordinator,
  applicant: Applicant,
  location: string,
): Promise<Presence | undefined> {
  const { role, name } = applicant;
  if (role === "updater") return admitUpdater(coordinator, applicant, location);
  // Across hosts a reader may lack the right to write, and must not make requests while idle.
  if (role === "reader" && !coordinator.exclusiveTurns) return undefined;
  const presence = await Presence.enter(coordinator, role, name);
  await checkNoReplacer(coordinator, location, role);
  return presence;
}

export async function checkNoReplacer(
  coordinator: Coordinator,
  location: string,
  role: Role = "reader",
): Promise<void> {
  // A backup or a hold would commit, and a standby has no commits of its own.
  const replacer = (await whoIsPresent(coordinator)).find(
    (other) => other.role === "replace" || (other.role === "standby" && role !== "reader"),
  );
  if (replacer) throw lockedError(location, replacer);
}

/** An updater shows itself before it looks for rivals, so that of two at least one sees the other. */
async function admitUpdater(
  coordinator: Coordinator,
  { name, exclusive }: Applicant,
  location: string,
): Promise<Presence> {
  for (let tries = 1; ; tries++) {
    const startedAt = performance.now();
    const presence = await Presence.enter(coordinator, "updater", name);
    const rival = await presence.findRival(exclusive);
    if (!rival) return presence;
    await presence.leave();
    if (tries === UPDATER_TRIES) throw lockedError(location, rival);
    // Two that turned each other away get apart only by pauses that outlast a try.
    await wait(Math.random() * tries * (20 + 2 * (performance.now() - startedAt)));
  }
}

function lockedError(location: string, { role, name, exclusive }: Present): StillOpenError {
  let how = exclusive ? "open exclusively in" : "open in";
  if (role === "backup") how = "locked for a sharp backup by";
  if (role === "replace") how = "being replaced by";
  if (role === "standby") how = "a standby, or is being refreshed, by";
  return new StillOpenError("LOCKED", `The store at ${location} is ${how} ${name}.`, {
    hint: "Wait until that has closed it, or open it with readOnly.",
    details: { holder: name },
  });
}
