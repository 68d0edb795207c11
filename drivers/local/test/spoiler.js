// Damages one byte of a data file after another, and uses the file each time. It runs as a process of
// its own, since what is being tested is that the process lives.
import { readFileSync, writeFileSync, writeSync } from "node:fs";
import { local } from "../dist/index.js";

const [path, rounds, firstSeed] = process.argv.slice(2);
const PAGE_BYTES = 8192;
const file = `${path}/data/data.mdb`;
let seed = Number(firstSeed);
const below = (limit) => {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
};

// Long keys make three levels of pages, and every tenth value lies on pages of its own.
const keyOf = (n) => Buffer.from(`${1000 + n}`.padEnd(700, "k"));
const valueFor = (n) => Buffer.alloc(n % 10 === 0 ? 9000 : 20, n);
const numbers = [...Array(200).keys()];
const ALL = { start: Buffer.of(0), end: Buffer.of(255), maxRecords: 1000, maxBytes: 2 ** 30 };
const batchOf = (revision, writes, clear = []) => ({
  revision,
  watermark: revision,
  note: Buffer.from("note"),
  clear,
  writes,
});
const puts = (some) => some.map((n) => ({ key: keyOf(n), value: valueFor(n) }));

const first = await local(path).openStorage();
// Writing them again leaves free pages, and the same records in the version before the last.
for (let revision = 0; revision < 4; revision++)
  await first.apply(batchOf(revision, puts(numbers.filter((n) => revision === 0 || n % 40 === 0))));
await first.close();
const [sound, size] = [readFileSync(file), readFileSync(`${path}/data/size`)];

/** Nearly always among a page's structure: its header, its offsets, or the start of a node. */
function spoil() {
  const bytes = Buffer.from(sound);
  const pages = bytes.length / PAGE_BYTES;
  // The meta pages come first, and the lists of tables and of free pages last.
  const page = PAGE_BYTES * [below(2), pages - 1 - below(12), below(pages), below(pages)][below(4)];
  const node = 24 + bytes.readUInt16LE(page + 24 + 2 * below(3));
  const within = [below(32), node + below(8), node + below(64), PAGE_BYTES - 1 - below(100)];
  const at = page + ((page < 2 * PAGE_BYTES ? below(160) : within[below(4)]) % PAGE_BYTES);
  bytes[at] = [bytes[at] ^ (1 << below(8)), 0, 255, below(256)][below(4)];
  writeFileSync(file, bytes);
  writeFileSync(`${path}/data/size`, size);
  return `byte ${at % PAGE_BYTES} of page ${page / PAGE_BYTES} set to ${bytes[at]}`;
}

let refusals = 0;
async function rightOrDamaged(work) {
  try {
    return await work();
  } catch (error) {
    if (error.code !== "DAMAGED") throw error;
    refusals++;
  }
}
function check(isRight) {
  if (!isRight) throw new Error("A read gave a wrong result.");
}

for (let round = 0; round < Number(rounds); round++) {
  writeSync(2, `${spoil()}\n`);
  const storage = await rightOrDamaged(() => local(path).openStorage());
  const snapshot = storage && (await rightOrDamaged(() => storage.snapshot()));
  if (snapshot) {
    for (const n of numbers)
      await rightOrDamaged(async () => check((await snapshot.get(keyOf(n)))?.equals(valueFor(n))));
    for (const reverse of [false, true])
      await rightOrDamaged(async () =>
        check((await snapshot.scan({ ...ALL, reverse })).records.length === numbers.length),
      );
    snapshot.release();
    await rightOrDamaged(() => storage.readBlock(ALL));
    const from = below(150);
    const some = numbers.slice(from, from + 50);
    const batch = [
      batchOf(snapshot.revision, puts(numbers)),
      batchOf(
        snapshot.revision,
        some.map((n) => ({ key: keyOf(n), value: undefined })),
      ),
      batchOf(snapshot.revision, [], [{ start: keyOf(from), end: keyOf(from + 50) }]),
    ][below(3)];
    await rightOrDamaged(() => storage.apply(batch));
  }
  await storage?.close();
}
console.log(refusals);
