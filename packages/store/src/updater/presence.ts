import { hostname } from "node:os";
import { type Coordinator, decodeJson, type Lease, StillOpenError } from "@stillopen/core";
import { randomId, wait } from "@stillopen/objects";
import * as v from "valibot";

const infoSchema = v.object({
  name: v.string(),
  /** An exclusive updater, a sharp backup or a replacement: it keeps updaters out. */
  exclusive: v.boolean(),
  /** The last Recovery Times for which it has renewed its tie-ups, and written back. */
  tiedUp: v.number(),
  answered: v.number(),
});
type Info = v.InferOutput<typeof infoSchema>;

export type Role = "updater" | "reader" | "backup" | "hold" | "loader" | "replace";
export type Present = Info & { readonly slot: string; readonly role: Role };

const TRIES = 5;

/** Says which host and process a handle is, and differs between two handles of one process. */
export function newHandleName(): string {
  return `${hostname().slice(0, 64)}:${process.pid}:${randomId().slice(0, 6)}`;
}

/** Who has the store open. With `doubtful`, also those that only a comparison of clocks shows to be gone. */
export async function whoIsPresent(coordinator: Coordinator, doubtful = false): Promise<Present[]> {
  return (await coordinator.holders({ doubtful })).flatMap(({ name: slot, info }) => {
    const role = /^(updater|reader|backup|hold|loader|replace)-\d+$/.exec(slot)?.[1] as
      | Role
      | undefined;
    if (!role) return [];
    // One that has only just arrived has said nothing yet.
    return [
      {
        ...(info ? decodeJson(infoSchema, Buffer.from(info), "A lease") : blank(slot)),
        slot,
        role,
      },
    ];
  });
}

function blank(name: string): Info {
  return { name, exclusive: false, tiedUp: 0, answered: 0 };
}

/** A handle's lease on a numbered slot, which tells the others that it is there. */
export class Presence {
  /** Slots are used again, so an updater's log can be named after its slot. */
  readonly slot: string;
  readonly #coordinator: Coordinator;
  readonly #lease: Lease;
  #info: Info;

  private constructor(coordinator: Coordinator, slot: string, lease: Lease, info: Info) {
    this.#coordinator = coordinator;
    this.slot = slot;
    this.#lease = lease;
    this.#info = info;
  }

  get name(): string {
    return this.#info.name;
  }

  static async enter(coordinator: Coordinator, role: Role, name: string): Promise<Presence> {
    const info = blank(name);
    const taken = new Set((await coordinator.holders()).map((holder) => holder.name));
    for (let number = 1; ; number++) {
      const slot = `${role}-${number}`;
      if (taken.has(slot)) continue;
      const options = { whileWorking: role === "updater" };
      const lease = await coordinator.acquire(slot, JSON.stringify(info), options);
      if (lease) return new Presence(coordinator, slot, lease, info);
    }
  }

  /** An updater shows itself before it looks for rivals, so that of two at least one sees the other. */
  static async enterAsUpdater(
    coordinator: Coordinator,
    name: string,
    exclusive: boolean,
    location: string,
  ): Promise<Presence> {
    for (let tries = 1; ; tries++) {
      const presence = await Presence.enter(coordinator, "updater", name);
      const rival = await presence.findRival(exclusive);
      if (!rival) return presence;
      await presence.leave();
      if (tries === TRIES) throw lockedError(location, rival);
      await wait(Math.random() * 20 * tries);
    }
  }

  /** With `exclusive`, this keeps updaters out from now on, and any that is in already is a rival. */
  async findRival(exclusive: boolean): Promise<Present | undefined> {
    if (exclusive) await this.announce({ exclusive });
    const others = (await whoIsPresent(this.#coordinator)).filter(({ slot }) => slot !== this.slot);
    const isUpdater = this.slot.startsWith("updater");
    return others.find(
      (other) => (exclusive && other.role === "updater") || (isUpdater && other.exclusive),
    );
  }

  announce(news: Partial<Info>): Promise<void> {
    this.#info = { ...this.#info, ...news };
    return this.#lease.announce(JSON.stringify(this.#info));
  }

  leave(): Promise<void> {
    return this.#lease.release();
  }
}

function lockedError(location: string, { role, name, exclusive }: Present): StillOpenError {
  let how = exclusive ? "open exclusively in" : "open in";
  if (role === "backup") how = "locked for a sharp backup by";
  if (role === "replace") how = "being replaced by";
  return new StillOpenError("LOCKED", `The store at ${location} is ${how} ${name}.`, {
    hint: "Wait until that has closed it, or open it with readOnly.",
    details: { holder: name },
  });
}

/** Shows a handle to the others, unless something keeps it out. */
export async function enter(
  coordinator: Coordinator,
  role: Role,
  name: string,
  exclusive: boolean,
  location: string,
): Promise<Presence | undefined> {
  if (role === "updater") return Presence.enterAsUpdater(coordinator, name, exclusive, location);
  // Across hosts a reader may lack the right to write, and must not make requests while idle.
  if (role === "reader" && !coordinator.exclusiveTurns) return undefined;
  const presence = await Presence.enter(coordinator, role, name);
  await checkNoReplacer(coordinator, location);
  return presence;
}

export async function checkNoReplacer(coordinator: Coordinator, location: string): Promise<void> {
  const replacer = (await whoIsPresent(coordinator)).find((other) => other.role === "replace");
  if (replacer) throw lockedError(location, replacer);
}
