import { backup, openRepository } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";

/** Sets stores up and reads them through the SDK, which costs far less than a command. */
export function storesIn(path, logsOf = {}) {
  const optionsOf = (name) => (logsOf[name] ? { logs: local(path(logsOf[name])) } : {});
  const open = (name, options = {}) =>
    openStore(local(path(name)), { ...optionsOf(name), ...options });
  const repository = (name) => openRepository(local(path(name)), { encryption: false });

  async function using(name, work, options = {}) {
    const store = await open(name, options);
    return work(store).finally(() => store.close());
  }

  /** One commit, whose position it returns. Undefined deletes. */
  const put = (name, records, dataSet = "accounts") =>
    using(name, async (store) => {
      const handle = await store.dataSet(dataSet);
      const { position } = await store.transaction((tx) => {
        for (const [key, value] of records instanceof Map ? records : Object.entries(records)) {
          if (value === undefined) tx.delete(handle, key);
          else tx.put(handle, key, value);
        }
      });
      return position;
    });

  const read = (name, dataSet = "accounts") =>
    using(
      name,
      async (store) => {
        const records = {};
        for await (const { key, value } of (await store.dataSet(dataSet)).scan())
          records[key] = value;
        return records;
      },
      { readOnly: true },
    );

  const backUp = async (name, to = "r", options = {}) =>
    backup(local(path(name)), await repository(to), { ...optionsOf(name), ...options });

  return { open, using, repository, put, read, backUp };
}
