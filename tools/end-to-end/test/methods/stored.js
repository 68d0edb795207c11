import { dataSetOf, EVERY_ADDRESS } from "@stillopen/core/internal";
import { Keyring, ObjectStorage, Objects, Vault } from "@stillopen/objects";

async function storageOn(objects) {
  const keys = await Keyring.open(
    objects,
    { prefix: "store-keys/", format: 1 },
    { encryption: false },
  );
  return new ObjectStorage(new Vault(objects, keys));
}

/** What a store's storage really holds, visible or not: its watermark, and the ids with records. */
export async function storedAt(location) {
  const storage = await (location.openStorage?.() ?? storageOn(new Objects(location)));
  const snapshot = await storage.snapshot();
  try {
    const request = { ...EVERY_ADDRESS, maxRecords: Infinity, maxBytes: Infinity };
    const { records } = await snapshot.scan(request);
    const ids = [...new Set(records.map(({ key }) => dataSetOf(key)))];
    return { watermark: snapshot.watermark, revision: snapshot.revision, ids };
  } finally {
    snapshot.release();
    await storage.close();
  }
}
