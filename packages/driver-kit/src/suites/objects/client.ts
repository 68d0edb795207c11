import assert from "node:assert/strict";
import type { ObjectStore, ReadOptions } from "@stillopen/core";
import { collect } from "../../collect.js";
import { retrying } from "../../retry.js";
import type { Scope } from "../suite.js";

/** An ObjectStore with the case's signal and retries. */
export interface Client {
  readonly raw: ObjectStore;
  /** "doubtful" is "exists" on a retry: the try that failed may have stored the object. */
  create(name: string, bytes: Uint8Array): Promise<"created" | "exists" | "doubtful">;
  /** Creates an object whose name must be free. */
  add(name: string, bytes: Uint8Array): Promise<void>;
  read(name: string, range?: ReadOptions): Promise<Uint8Array | undefined>;
  size(name: string): Promise<number | undefined>;
  /** Sorted, each as "name size". */
  list(prefix: string): Promise<string[]>;
  delete(names: readonly string[]): Promise<void>;
}

export async function openClient({ open, signal }: Scope<ObjectStore>): Promise<Client> {
  const raw = await open();
  const create: Client["create"] = (name, bytes) =>
    retrying(signal, async (isRetry) => {
      // So that a server with no conditional writes fails only the cases about those.
      const outcome = await raw.create(name, bytes, { signal, uncontested: true });
      assert.ok(["created", "exists"].includes(outcome), 'create must say "created" or "exists".');
      return isRetry && outcome === "exists" ? "doubtful" : outcome;
    });
  return {
    raw,
    create,
    async add(name, bytes) {
      assert.ok((await create(name, bytes)) !== "exists", `The free name ${name} "exists".`);
    },
    read: (name, range) => retrying(signal, () => raw.read(name, { ...range, signal })),
    async size(name) {
      const found = await retrying(signal, () => raw.stat(name, { signal }));
      assert.ok(found === undefined || Number.isInteger(found?.size), "stat must give a size.");
      return found?.size;
    },
    async list(prefix) {
      const found = await retrying(signal, () => collect(raw.list(prefix, { signal })));
      assert.ok(
        found.every(({ size }) => Number.isInteger(size)),
        "list must give sizes.",
      );
      return found.map(({ name, size }) => `${name} ${size}`).sort();
    },
    delete: (names) => retrying(signal, () => raw.delete(names, { signal })),
  };
}
