// The repository's seals keep damage from reaching the decoder of rows. These pages stand for a database that was
// itself corrupt when it was backed up, and for a log whose patches do not fit.
import { readFileSync, writeFileSync } from "node:fs";
import { addressOf, patchInto, READERS, termOf } from "@stillopen/core/internal";
import "@stillopen/sqlite";
import { expect, test } from "vitest";
import { all } from "../../../../packages/sqlite/test/rows/followed.js";
import {
  changesBetween,
  connect,
  contentsOf,
  linesOf,
  select,
} from "../../../../packages/sqlite/test/rows/oracle.js";
import { scratch } from "../../harness/scratch.js";
import { choice, pick } from "./mutations.js";
import { forAll, unlessRefused } from "./property.js";

const PAGE_BYTES = 512;
const NUMBERS = "WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < 150)";
const TEXT = "format('%.*c', iif(i % 20, 12, 1300), 'x')";

const pagesOf = (file) =>
  Array.from({ length: file.length / PAGE_BYTES }, (_, at) =>
    file.subarray(at * PAGE_BYTES, (at + 1) * PAGE_BYTES),
  );

function addressOfPage(index) {
  const address = addressOf(1, 4);
  address.writeUInt32BE(index + 1, 6);
  return address;
}

function states() {
  const path = scratch();
  const db = connect(path("app.db"));
  const found = [
    `PRAGMA page_size = ${PAGE_BYTES};
     CREATE TABLE a (id INTEGER PRIMARY KEY, v); CREATE TABLE b (k PRIMARY KEY, v) WITHOUT ROWID;
     ${NUMBERS} INSERT INTO a SELECT i * 3, ${TEXT} FROM s; INSERT INTO b SELECT * FROM a; DELETE FROM a WHERE id > 400`,
    `UPDATE a SET v = substr(v, 2) || 'y' WHERE id % 4 = 0; DELETE FROM b WHERE k % 7 = 0 OR k > 300;
     INSERT INTO a SELECT k + 1, v FROM b WHERE k % 10 = 0`,
  ].map((sql) => {
    db.exec(sql);
    return { file: readFileSync(path("app.db")), contents: contentsOf(db) };
  });
  db.close();
  return { path, before: found[0], after: found[1] };
}

/** The rows of the commit that leads from one file to the other. `imageOf` gives each written page's after image. */
async function changesOf(earlier, later, imageOf = (image) => image) {
  const [old, now] = [earlier, later].map(pagesOf);
  const records = old.map((value, index) => ({ key: addressOfPage(index), value }));
  const replay = (await READERS.get("sqlite")()).replay({
    state: { dataSets: [{ id: 1, count: old.length }] },
    get: async (address) => old[address.readUInt32BE(6) - 1],
    scan: async () => ({ records, more: false }),
  });
  try {
    const changes = now.flatMap((image, index) =>
      old[index]?.equals(image)
        ? []
        : { key: addressOfPage(index), after: imageOf(image, old[index], index) },
    );
    await replay.add({
      position: 2,
      events: [],
      changes,
      tallies: [{ dataSet: 1, count: now.length }],
    });
    await replay.count();
    const lines = linesOf((await all(replay.changes())).flat());
    // The binding that reads SQLite's own answer ends text at a NUL.
    return lines.map((line) => line.replace(/\\u0000(?:[^"\\]|\\.)*/g, "")).sort();
  } finally {
    await replay.close();
  }
}

/** Undefined if SQLite finds the file corrupt. */
function soundContentsOf(path, file) {
  writeFileSync(path, file);
  const db = connect(path);
  try {
    return select(db, "PRAGMA integrity_check")[0].integrity_check === "ok"
      ? contentsOf(db)
      : undefined;
  } catch {
    return undefined;
  } finally {
    db.close();
  }
}

test("a page whose structure is damaged gives an error or the true rows, and a changed value is read as SQLite reads it", async () => {
  const { path, before, after } = states();
  const truth = linesOf(changesBetween(before.contents, after.contents));
  expect(await changesOf(before.file, after.file)).toEqual(truth);
  const outcomes = new Set();
  await forAll(
    400,
    { side: choice, page: choice, at: choice, how: choice, other: choice },
    async ({ side, page, at, how, other }) => {
      const files = [before, after].map(({ file }) => Buffer.from(file));
      const pages = pagesOf(files[side % 2]);
      const image = pick(pages.slice(1), page);
      const pointer = pick([0, 8, image.readUInt16BE(12) % (PAGE_BYTES - 4)], at);
      const isFlip = how % 6 < 3;
      if (isFlip) image[at % pick([16, 40, PAGE_BYTES], how)] ^= 1 << (other % 8);
      else if (how % 6 === 3) image.fill(pick([1, 255], other), at % PAGE_BYTES);
      // A pointer to the page itself, or out of the file.
      else
        image.writeUInt32BE(
          pick([pages.indexOf(image) + 1, 0, 1, pages.length + 1, 2 ** 32 - 1], other),
          pointer,
        );

      const found = await unlessRefused(() => changesOf(files[0], files[1]));
      const sound = soundContentsOf(path(`${outcomes.size}-${page}-${at}.db`), files[side % 2]);
      outcomes.add(`${sound ? "sound" : "corrupt"} ${found ? "read" : "refused"}`);
      if (!found) return;
      if (sound)
        expect(found).toEqual(
          linesOf(
            side % 2
              ? changesBetween(before.contents, sound)
              : changesBetween(sound, after.contents),
          ),
        );
      // A key that is out of order in an index is a value like any other, and its order is the app's to define.
      else if (![2, 10].includes(pagesOf([before, after][side % 2].file)[pages.indexOf(image)][0]))
        expect(found).toEqual(truth);
      else
        expect(found.filter((line) => line.startsWith('["a"'))).toEqual(
          truth.filter((line) => line.startsWith('["a"')),
        );
    },
  );
  expect([...outcomes]).toEqual(expect.arrayContaining(["sound read", "corrupt refused"]));
});

test("a patch over any other page than it was made from is refused", async () => {
  const { before, after } = states();
  const truth = linesOf(changesBetween(before.contents, after.contents));
  const [old, now] = [before, after].map(({ file }) => pagesOf(file));
  const patchOf = (image, _, index) => {
    const runs = old[index] && patchInto(Buffer.from(old[index]), image);
    return runs ? { length: PAGE_BYTES, term: termOf(addressOfPage(index), image), runs } : image;
  };
  expect(await changesOf(before.file, after.file, patchOf)).toEqual(truth);
  const patched = old.flatMap((image, index) =>
    image[0] === 13 && !image.equals(now[index]) && patchOf(now[index], image, index).runs
      ? index
      : [],
  );
  const used = new Set();
  await forAll(40, { page: choice, at: choice }, async ({ page, at }) => {
    const file = Buffer.from(before.file);
    pagesOf(file)[pick(patched, page)][at % PAGE_BYTES] ^= 1;
    const found = await unlessRefused(() => changesOf(file, after.file, patchOf));
    used.add(found);
  });
  expect([...used]).toEqual([undefined]);
});
