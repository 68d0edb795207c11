// What only a store in use has: notes, floors and holds, and the marks that prune leaves in its repository.
import { backup, openRepository, prune, recover, status } from "@stillopen/backup";
import { openStore } from "@stillopen/store";
import { describe, expect, test } from "vitest";
import { contentsAt, contentsOf, PLAIN, VERSIONS } from "../frozen/record.js";
import { bucketOf, restored, returnToTimeOf } from "../frozen/thaw.js";
import { change, forgery, withChange } from "./forgery.js";
import { choice, pick } from "./mutations.js";
import { forAll, kindsIn, specimen, unlessRefused } from "./property.js";

const PLACES = { store: "used-store", repository: "used-repository", copy: "held-copy" };

/** Mutates each kind of file that matches. `read` gets the three places, and gives the records or nothing. */
function eachKind(place, pattern, read, version = VERSIONS.at(-1)) {
  const { record } = specimen(PLACES[place], version);
  const sound = Object.fromEntries(
    Object.entries(PLACES).map(([each, name]) => [each, specimen(name, version).files]),
  );
  const kinds = kindsIn(sound[place]).filter(([kind]) => pattern.test(kind));
  expect(kinds).not.toEqual([]);
  test.each(kinds)(`the ${place}'s %s, in format ${version}`, (kind, names) => {
    returnToTimeOf(record);
    const runs = /resume|maps/.test(kind) ? 30 : 4;
    return forAll(runs, { file: choice, change, how: forgery }, async ({ file, change, how }) => {
      const files = { ...sound, [place]: withChange(sound[place], pick(names, file), change, how) };
      const [store, repository, copy] = await Promise.all(Object.values(files).map(bucketOf));
      const found = await read({
        store,
        repository: await openRepository(repository, PLAIN),
        copy,
      });
      if (!found) return;
      if (change !== "forged" || kind.includes("resume"))
        return expect(found).toEqual(contentsAt(record));
      // A forged catalog cannot be told from a true one. The digests still guard the records.
      for (const records of Object.values(found))
        expect(Object.values(contentsAt(record))).toContainEqual(records);
    });
  });
}

describe("the next backup is refused, or restores after a prune, with a change to", () => {
  async function read({ store, repository }) {
    await unlessRefused(() => status(store, PLAIN));
    if (!(await unlessRefused(() => backup(store, repository, PLAIN)))) return;
    await unlessRefused(() => prune(repository, { keepLast: 1 }));
    return (await restored(repository)).contents;
  }
  eachKind("store", /notes|floor|holds|request/, read);
  eachKind("repository", /^(cuts|abandoned)/, read, 1);
  eachKind("repository", /^(removals|heartbeats)/, read);
});

describe("a held copy recovers or is refused, with a change to", () => {
  async function read({ store, copy }) {
    if (!(await unlessRefused(() => recover(copy, { ...PLAIN, survivingLogs: store })))) return;
    // Recovery leaves unread the records that the log does not touch.
    return unlessRefused(() => contentsOf(openStore(copy, PLAIN)));
  }
  eachKind("copy", /^(holds|data\/maps)/, read);
  eachKind("store", /origin|floor|holds/, read);
});
