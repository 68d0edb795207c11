import {
  compact,
  fold,
  history,
  list,
  openPast,
  openRepository,
  prune,
  verify,
} from "@stillopen/backup";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { contentsAt, contentsOf, PASSPHRASE, PLAIN, VERSIONS } from "../frozen/record.js";
import { bucketOf, restored } from "../frozen/thaw.js";
import { forgery, withForgery } from "./forgery.js";
import { byteMutation, choice, jsonMutation, mutateBytes, mutateName, pick } from "./mutations.js";
import { forAll, kindsIn, specimen, unlessRefused } from "./property.js";

const open = (from, options = PLAIN) =>
  unlessRefused(async () => openRepository(await bucketOf(from), options));

describe.each(VERSIONS)("format %i", (version) => {
  const { files, record } = specimen("repository", version);
  const marked = record.find(({ mark }) => mark);

  /** Between them, these need every object. */
  const goal = fc.constantFrom(
    { options: {}, position: Infinity },
    { options: { mark: marked.mark }, position: marked.position },
    ...[6, 7, 9, 12]
      .map((step) => record[step].position)
      .map((position) => ({ options: { position }, position })),
  );

  /** Everything else that reads a repository. */
  const reader = fc.constantFrom(
    list,
    verify,
    compact,
    fold,
    (repository) => prune(repository, { keepLast: 1 }),
    (repository) => contentsOf(openPast(repository, { mark: marked.mark })),
    async (repository) => {
      for await (const _ of history(repository, "accounts", "account-1"));
    },
  );

  /** Every set of records that some data set had at some time. */
  const EVER = record.flatMap(({ position }) => Object.values(contentsAt(record, position)));

  describe.each(kindsIn(files))("%s", (_, names) => {
    test("with changed bytes, a restore is exactly right or refused", () =>
      forAll(
        12,
        { file: choice, how: byteMutation, goal, reader },
        async ({ file, how, goal, reader }) => {
          const name = pick(names, file);
          const repository = await open(
            new Map(files).set(name, mutateBytes(files.get(name), how)),
          );
          if (!repository) return;
          const found = await unlessRefused(() => restored(repository, goal.options));
          if (found) expect(found.contents).toEqual(contentsAt(record, goal.position));
          await unlessRefused(() => reader(repository));
        },
      ));

    test("with a changed name, a restore is right for the position that it names, or refused", () =>
      forAll(
        8,
        { file: choice, how: jsonMutation, goal, reader },
        async ({ file, how, goal, reader }) => {
          const name = pick(names, file);
          const renamed = new Map(files);
          renamed.delete(name);
          const repository = await open(renamed.set(mutateName(name, how), files.get(name)));
          if (!repository) return;
          const found = await unlessRefused(() => restored(repository, goal.options));
          if (found) expect(found.contents).toEqual(contentsAt(record, found.position));
          await unlessRefused(() => reader(repository));
        },
      ));

    // A forged name or position cannot be told from a true one. The digests still guard the records.
    test("with checksums made right, a restore has only records that were committed together", () =>
      forAll(
        40,
        { file: choice, how: forgery, goal, reader },
        async ({ file, how, goal, reader }) => {
          const repository = await open(withForgery(files, pick(names, file), how));
          if (!repository) return;
          const found = await unlessRefused(() => restored(repository, goal.options));
          for (const records of Object.values(found?.contents ?? {}))
            expect(EVER).toContainEqual(records);
          await unlessRefused(() => reader(repository));
        },
      ));
  });
});

describe("encrypted", () => {
  const sealed = specimen("repository-encrypted");
  const keyName = [...sealed.files.keys()].find((name) => name.startsWith("keys/"));

  async function expectRightOrRefused(changed) {
    const repository = await open(changed, { passphrase: PASSPHRASE });
    if (!repository) return;
    const found = await unlessRefused(() => restored(repository, {}));
    if (found) expect(found.contents).toEqual(contentsAt(sealed.record));
  }

  test("changed bytes give the right data or a refusal", () =>
    forAll(4, { file: choice, how: byteMutation }, ({ file, how }) => {
      const [name, bytes] = pick([...sealed.files], file);
      return expectRightOrRefused(new Map(sealed.files).set(name, mutateBytes(bytes, how)));
    }));

  test("so does a forged key object", () =>
    forAll(24, { how: forgery }, ({ how }) =>
      expectRightOrRefused(withForgery(sealed.files, keyName, how)),
    ));
});
