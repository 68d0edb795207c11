import { backup, openRepository, restore, verify } from "@stillopen/backup";
import { dataSetOf, entriesIn, ID_BYTES } from "@stillopen/core/internal";
import { memory } from "@stillopen/driver-kit";
import { expect, test } from "vitest";
import { OutsideEngine } from "./outside-engine.js";

/** Restores through the RestoreTarget contract. Gives each value by "data set/key". */
async function restored(repository, options) {
  const [records, contents] = [new Map(), {}];
  async function write(writes) {
    for (const each of writes) records.set(Buffer.from(each.key).toString("hex"), each);
  }
  const read = async (keys) =>
    keys.map((key) => records.get(Buffer.from(key).toString("hex"))?.value);
  const writer = {
    load: (block) => write(entriesIn(Buffer.from(block))),
    editor: { write, read },
    async finish({ dataSets }) {
      for (const { key, value } of records.values()) {
        const { name } = dataSets.find(({ id }) => id === dataSetOf(key));
        if (value)
          contents[`${name}/${Buffer.from(key.subarray(ID_BYTES))}`] = `${Buffer.from(value)}`;
      }
      return "0123456789abcdef";
    },
    close: async () => {},
  };
  const target = {
    kind: "store",
    location: "a map",
    inspect: async () => "absent",
    openWriter: async () => writer,
  };
  await restore(repository, target, options);
  return contents;
}

test("an outside engine's buffers and tokens come through a backup right", async () => {
  const engine = new OutsideEngine();
  const repository = await openRepository(memory(), { encryption: false });
  const [committed, states] = [{}, []];
  let serial = 0;
  function commitInBoth() {
    for (const name of ["east", "west"]) {
      const key = `key-${++serial % 7}`;
      const value = serial % 5 ? `value ${serial}` : undefined;
      committed[`${name}/${key}`] = value;
      states[engine.write(name, key, value)] = { ...committed };
    }
  }

  const ends = [];
  for (let backups = 1; backups <= 2; backups++) {
    // The tie-ups that these commits carry lie before the Recovery Time, where nothing reads.
    for (let count = 0; count < 6; count++) commitInBoth();
    const { position, recoveryTime } = await backup(engine, repository, {
      attach: false,
      onProgress: ({ step }) => ["archive", "check", "publish"].includes(step) || commitInBoth(),
    });
    expect(position).toBeGreaterThan(recoveryTime.position + 10);
    expect(await restored(repository)).toEqual(states[position]);
    ends.push(position);
  }
  for (const [index, { id, tokens }] of Object.values(engine.regions).entries()) {
    expect([id, tokens.use(id, [])]).toEqual([index + 1, 0]);
  }
  expect(await verify(repository)).toMatchObject({ backups: 2 });
  expect(await restored(repository, { position: ends[0] })).toEqual(states[ends[0]]);
});

test.each([
  ["writeTieUps", "DAMAGED", /no tie-up/],
  ["writeBack", "NO_ANSWER", /"west" only up to position 0/],
])("a participant that answers without doing %s fails the backup", async (step, code, message) => {
  const engine = new OutsideEngine();
  const repository = await openRepository(memory(), { encryption: false });
  engine.write("west", "key", "old");
  engine.regions.west[step] = () => {};
  const onProgress = ({ step }) => step === "control-record" && engine.write("west", "key", "new");
  await expect(backup(engine, repository, { onProgress })).rejects.toMatchObject({
    code,
    message: expect.stringMatching(message),
  });
  delete engine.regions.west[step];
  await backup(engine, repository);
  expect(Object.keys(await restored(repository))).toEqual(["west/key"]);
});
