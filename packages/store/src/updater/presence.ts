import { hostname } from "node:os";
import { type Coordinator, decodeJson, type Lease } from "@stillopen/core/internal";
import { randomId } from "@stillopen/objects";
import * as v from "valibot";

/** The latest format of a store that this release reads. */
export const STORE_FORMAT = 2;

const infoSchema = v.object({
  name: v.string(),
  /** An exclusive updater, a sharp backup, a replacement or a standby: it keeps updaters out. */
  exclusive: v.boolean(),
  /** The last Recovery Times for which it has renewed its tie-ups, and written back. A watcher's `answered` is how far it has read. */
  tiedUp: v.number(),
  answered: v.number(),
  /** The latest that its release reads. */
  format: v.optional(v.number(), 1),
});
type Info = v.InferOutput<typeof infoSchema>;

const ROLES = [
  "updater",
  "reader",
  "backup",
  "hold",
  "loader",
  "replace",
  "standby",
  "clearer",
  "watcher",
] as const;
const SLOT = new RegExp(`^(${ROLES.join("|")})-\\d+$`);

export type Role = (typeof ROLES)[number];
export type Present = Info & { readonly slot: string; readonly role: Role };

/** Says which host and process a handle is, and differs between two handles of one process. */
export function newHandleName(): string {
  return `${hostname().slice(0, 64)}:${process.pid}:${randomId().slice(0, 6)}`;
}

/** Who has the store open. With `doubtful`, also those that only a comparison of clocks shows to be gone. */
export async function whoIsPresent(coordinator: Coordinator, doubtful = false): Promise<Present[]> {
  return (await coordinator.holders({ doubtful })).flatMap(({ name: slot, info }) => {
    const role = SLOT.exec(slot)?.[1] as Role | undefined;
    if (!role) return [];
    // One that has only just arrived has said nothing yet.
    const said = info ? decodeJson(infoSchema, Buffer.from(info), "A lease") : blank(slot);
    return [{ ...said, slot, role }];
  });
}

function blank(name: string): Info {
  return { name, exclusive: false, tiedUp: 0, answered: 0, format: STORE_FORMAT };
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
