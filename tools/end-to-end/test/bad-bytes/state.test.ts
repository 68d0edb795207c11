// What a folder, a restored folder and a standby keep beside themselves.
import { readFileSync, writeFileSync } from "node:fs";
import { backup, openRepository, restore, status } from "@stillopen/backup";
import { ByteReader, ByteWriter, checksumAfter } from "@stillopen/core/internal";
import { folder } from "@stillopen/folder";
import { sqlite } from "@stillopen/sqlite";
import { describe, expect, test } from "vitest";
import { scratch } from "../../harness/scratch.js";
import { filesIn } from "../backup/scene.js";
import { PLAIN, treeOf, VERSIONS } from "../frozen/record.js";
import { bucketOf, copyOf, restoredRows, restoredTree, rowsOf } from "../frozen/thaw.js";
import { forgeContent, forgery, withForgery } from "./forgery.js";
import { choice, mutateBytes, mutateJson, pick } from "./mutations.js";
import { forAll, specimen, unlessRefused } from "./property.js";

const VERSION = VERSIONS.at(-1);
const HEADER_BYTES = 8;
const OFFSET_BYTES = 6;

/** An update starts with some JSON, and goes on in binary. */
function forgeUpdate(update, how) {
  if (how.layer !== "fields") return mutateBytes(update, how.bytes);
  const [json, before, after] = [
    new ByteReader(update, "It").bytes(),
    new ByteWriter(),
    new ByteWriter(),
  ];
  before.bytes(json);
  after.bytes(mutateJson(json, how.json));
  return Buffer.concat([after.finish(), update.subarray(before.length)]);
}

/** Changes one of the updates that lie between two offsets, each after its length and its checksum. */
function forgeJournal(bytes, how, start = 0, end = bytes.length) {
  const offsets = [];
  for (let at = start; at < end; at += HEADER_BYTES + bytes.readUInt32BE(at)) offsets.push(at);
  const at = pick(offsets, how.frame);
  const next = at + HEADER_BYTES + bytes.readUInt32BE(at);
  const update = forgeUpdate(bytes.subarray(at + HEADER_BYTES, next), how);
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(update.length);
  header.writeUInt32BE(checksumAfter(update.length, update), 4);
  return Buffer.concat([bytes.subarray(0, at), header, update, bytes.subarray(next)]);
}

function forgeSpooled(bytes, how) {
  const end = bytes.length - OFFSET_BYTES;
  return forgeJournal(bytes, how, bytes.readUIntBE(end, OFFSET_BYTES), end);
}

const forgeNote = (bytes, how, name) => withForgery(new Map([[name, bytes]]), name, how).get(name);

const inputs = { file: choice, how: forgery };

/** Changes one of the files that match. Some of the changes leave its checksums wrong. */
function changeOne(top, pattern, forge, { file, how }) {
  const name = pick(
    filesIn(top).filter((each) => pattern.test(each)),
    file,
  );
  const bytes = readFileSync(`${top}/${name}`);
  const changed =
    how.layer === "stored"
      ? mutateBytes(bytes, how.bytes)
      : forge(bytes, how, name.replace(/^.*-stillopen\/\w+\//, ""));
  writeFileSync(`${top}/${name}`, changed);
}

describe("a folder's next backup and its restores are right or refused", () => {
  const { record } = specimen("folder");

  test.each([
    ["its inventory", /inventory$/, (bytes, how) => forgeJournal(bytes, how)],
    ["its spool", /spool\//, forgeSpooled],
    ["its identity", /notes\/identity/, forgeNote],
  ])("after a change to %s", (_, pattern, forge) =>
    forAll(6, inputs, async (input) => {
      const { path, repository } = await copyOf(VERSION, "folder");
      changeOne(path(), pattern, forge, input);
      const source = folder(path("uploads"));
      await unlessRefused(() => status(source));
      if (!(await unlessRefused(() => backup(source, repository, { incremental: true })))) return;
      const latest = { tree: treeOf(path("uploads")) };
      // A forged inventory cannot be told from a true one. The digests then stop the restore.
      if (input.how.layer === "stored") expect(await restoredTree(repository)).toEqual(latest.tree);
      for (const { position, tree } of [latest, pick(record, input.file)]) {
        const found = await unlessRefused(() => restoredTree(repository, { position }));
        if (found) expect(found).toEqual(tree);
      }
    }),
  );
});

test("a folder's refresh is right or refused, after a change to the list of what was restored", async () => {
  const { files, record } = specimen("folder-repository");
  const repository = await openRepository(await bucketOf(files), PLAIN);
  await forAll(20, inputs, async (input) => {
    const path = scratch();
    await restore(repository, folder(path("copy")), { position: record[1].position });
    changeOne(path(), /restored$/, (bytes, how) => forgeJournal(bytes, how), input);
    const options = { refresh: true, discardChanges: input.file % 2 === 0 };
    if (await unlessRefused(() => restore(repository, folder(path("copy")), options)))
      expect(treeOf(path("copy"))).toEqual(record.at(-1).tree);
  });
});

test("a standby's refresh or backup is right or refused, after a change to its record", () => {
  const [first, last] = specimen("sqlite-standby").record;
  return forAll(8, inputs, async (input) => {
    const { path, repository } = await copyOf(VERSION, "sqlite-standby");
    changeOne(path(), /-stillopen\/standby$/, forgeContent, input);
    const database = await sqlite(path("standby.db"));
    if (input.file % 2 === 0) {
      const result = await unlessRefused(() => restore(repository, database, { refresh: true }));
      expect(rowsOf(path("standby.db"))).toEqual((result ? last : first).rows);
    } else if (await unlessRefused(() => backup(database, repository, { takeOver: true })))
      expect(await restoredRows(repository)).toEqual(first.rows);
  });
});
