import { ownerFor } from "@stillopen/driver-local/internal";
import { giveTree } from "../files/tree.js";
import type { Engine } from "./engine.js";

export interface Opened<Db> {
  readonly db: Db;
  /** It may be called twice. */
  close(): Promise<void>;
}

/** Even to be read, an engine may write. What root made there could lock the app out, so it is given away. */
export async function open<Db>(
  engine: Engine<Db>,
  path: string,
  create = false,
): Promise<Opened<Db>> {
  const [owner, since] = [engine.managesFiles ? undefined : ownerFor(path, path), Date.now()];
  let db: Db;
  try {
    db = await engine.open(path, { create });
  } catch (error) {
    giveTree(path, owner, since);
    throw error;
  }
  let closing: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    await engine.close(db);
    giveTree(path, owner, since);
  };
  return { db, close: () => (closing ??= close()) };
}
