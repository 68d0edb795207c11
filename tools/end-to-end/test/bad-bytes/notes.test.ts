// What only a store in use has: notes, floors and holds, and the marks that prune leaves in its repository.
import { backup, openRepository, prune, recover, status } from "@stillopen/backup";
import { openStore } from "@stillopen/store";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { contentsAt, contentsOf, PLAIN } from "../frozen/record.js";
import { bucketOf, restored, returnToTimeOf } from "../frozen/thaw.js";
import { forgery, withForgery } from "./forgery.js";
import { choice, mutateBytes, mutateName, pick } from "./mutations.js";
import { forAll, kindsIn, specimen, unlessRefused } from "./property.js";

const { record } = specimen("used-store");
const FILES = {
  store: specimen("used-store").files,
  repository: specimen("used-repository").files,
  copy: specimen("held-copy").files,
};

function changed(files, name, change, how) {
  if (change === "forged") return withForgery(files, name, how);
  if (change === "bytes") return new Map(files).set(name, mutateBytes(files.get(name), how.bytes));
  const renamed = new Map(files);
  renamed.delete(name);
  return renamed.set(mutateName(name, how.json), files.get(name));
}

/** Mutates each kind of file that matches. `read` gets the three places, and gives the records or nothing. */
function eachKind(place, pattern, read) {
  const kinds = kindsIn(FILES[place]).filter(([kind]) => pattern.test(kind));
  test.each(kinds)(`the ${place}'s %s`, (kind, names) => {
    returnToTimeOf(record);
    const change = fc.constantFrom("forged", "forged", "forged", "bytes", "name");
    const runs = /resume|maps/.test(kind) ? 30 : 4;
    return forAll(runs, { file: choice, change, how: forgery }, async ({ file, change, how }) => {
      const files = { ...FILES, [place]: changed(FILES[place], pick(names, file), change, how) };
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
  eachKind("repository", /^(cuts|abandoned)/, read);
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
