const CORE = new URL("../../../packages/core/dist/index.js", import.meta.url).href;

/** The source of a third party's plug-in: text:PATH is a file, kept as one record, with no log. */
export const FILE_SOURCE = `
import * as fs from "node:fs";
import { resolve } from "node:path";
import { addressOf, blockOf, DRILLS, entriesIn, NO_ANCESTRY } from ${JSON.stringify(CORE)};
const read = (path, absent) => (fs.existsSync(path) ? JSON.parse(fs.readFileSync(path)) : absent);
const write = (path, value) => fs.writeFileSync(path, JSON.stringify(value));
const nothing = async () => {};
DRILLS.set("text", async () => ({ load: nothing, check: nothing, close: nothing }));

function notesAt(path) {
  const all = () => read(path, {});
  return {
    create: async (name, value) => write(path, { [name]: value, ...all() }),
    read: async (name) => all()[name],
    list: async (prefix) => Object.keys(all()).filter((name) => name.startsWith(prefix)).sort(),
    delete: async (names) =>
      write(path, Object.fromEntries(Object.entries(all()).filter(([name]) => !names.includes(name)))),
  };
}

async function text(path) {
  const location = resolve(path);
  const own = () => read(path + ".own", { timeline: "1".repeat(16), ancestry: NO_ANCESTRY, position: 0 });
  fs.appendFileSync("calls", "open ");
  return {
    kind: "text",
    location,
    close: () => fs.appendFileSync("calls", "close "),
    openSession: async () => ({
      identity: { kind: "text", timeline: own().timeline, ancestry: own().ancestry },
      state: { notes: notesAt(path + ".notes") },
      close: nothing,
      async capture() {
        const position = own().position + 1;
        write(path + ".own", { ...own(), position });
        const point = { position, time: Date.now(), stamp: String(position).padStart(16, "0") };
        const record = { key: addressOf(1, Buffer.from("all")), value: fs.readFileSync(path) };
        return {
          state: { point, dataSets: [{ id: 1, name: "text" }] },
          async *blocks() { yield { bytes: blockOf([record]) }; },
        };
      },
    }),
    inspect: async () => (fs.existsSync(path) ? "present" : "absent"),
    openWriter: async () => ({
      load: async (block) => fs.writeFileSync(path, entriesIn(block)[0].value),
      finish: async () => "2".repeat(16),
      close: nothing,
    }),
  };
}
export default { sources: { text } };
`;
