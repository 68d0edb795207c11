import { readFileSync, rmSync } from "node:fs";
import { backup, openRepository, restore, verify } from "@stillopen/backup";
import {
  addressOf,
  applyRuns,
  decodeFrame,
  decodePiece,
  encodeFrame,
  encodePiece,
  frameAt,
  isPatch,
  patchInto,
  TieUps,
  Tokens,
} from "@stillopen/core/internal";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { bytesOf } from "../../../../packages/sqlite/test/file-bytes.js";
import { Database } from "../../harness/database.js";
import { closing, scratch } from "../../harness/scratch.js";
import { PLAIN } from "../frozen/record.js";
import { bucketOf, readFiles } from "../frozen/thaw.js";
import { forgery, withForgery } from "./forgery.js";
import { byteMutation, choice, mutateBytes, pick } from "./mutations.js";
import { forAll, unlessRefused } from "./property.js";
import { withLengthAndChecksum } from "./sealing.js";

test("a forged frame with patches or pieces is refused, or has only runs that stay within their record", () => {
  const id = "0123456789abcdef";
  const runs = patchInto(Buffer.alloc(512), Buffer.alloc(512).fill(1, 5, 60).fill(2, 300, 303));
  const changes = [
    { length: 512, term: 7, runs, note: Buffer.alloc(8) },
    Buffer.alloc(9),
    undefined,
  ].map((after, index) => ({ key: addressOf(1, Buffer.of(index)), before: 5, after }));
  const tallies = [{ dataSet: 1, count: 2, digest: 3 }];
  const commits = [{ position: 2, events: [], tallies, changes, pieces: { id, count: 2 } }];
  const batch = { updater: "u", stamp: id, previous: id, durable: 1, time: 1, commits };
  const frames = [
    encodeFrame(batch, new Tokens(), { notes: true }),
    encodePiece({ position: 2, id }, changes),
  ];
  return forAll(1500, { which: choice, how: byteMutation }, async ({ which, how }) => {
    const frame = frameAt(withLengthAndChecksum(mutateBytes(pick(frames, which), how)), 0);
    const read = () =>
      frame.isPiece
        ? decodePiece(frame)
        : decodeFrame(frame, new TieUps(), (_, named) => named).commits.flatMap(
            (each) => each.changes,
          );
    for (const { after } of (frame && (await unlessRefused(read))) ?? []) {
      if (!isPatch(after) || after.length > 4096) continue;
      const room = Buffer.alloc(8192, 0xaa);
      // So that it applies, whatever has become of its hash.
      const hash = patchInto(room, room);
      expect(applyRuns(room, Buffer.concat([hash, after.runs.subarray(hash.length)]))).toBe(true);
      expect(room.subarray(after.length).every((byte) => byte === 0xaa)).toBe(true);
    }
  });
});

test("forged patches and pieces in a repository restore to the committed pages, or are refused", async () => {
  const path = scratch();
  const app = new Database(path("app.db"));
  onTestFinished(() => void app.close());
  app.exec(`pragma journal_mode = WAL; pragma wal_autocheckpoint = 0;
    create table notes as with recursive n(i) as (select 1 union all select i + 1 from n where i < 4200)
    select i as id, 5 as flag, zeroblob(300) as text from n`);
  const source = closing(await sqlite(path("app.db")));
  const steps = `update notes set flag = 6 where id % 500 = 0; update notes set flag = 7 where id = 3;
    begin; update notes set flag = 8; create table zeros as select zeroblob(2e6); commit`;
  const onProgress = ({ step }) => step === "control-record" && app.exec(steps);
  await backup(source, await openRepository(local(path("repository")), PLAIN), { onProgress });
  const [files, committed] = [readFiles(path("repository")), bytesOf(app, path("app.db"))];
  const kinds = ["archive/", "pieces/"].map((kind) =>
    [...files.keys()].filter((name) => name.startsWith(kind)),
  );
  for (const names of kinds) expect(names).not.toEqual([]);

  const inputs = { kind: choice, file: choice, how: forgery, alsoVerify: fc.boolean() };
  await forAll(30, inputs, async ({ kind, file, how, alsoVerify }) => {
    rmSync(path("new"), { recursive: true, force: true });
    const driver = await bucketOf(withForgery(files, pick(pick(kinds, kind), file), how));
    const repository = await openRepository(driver, PLAIN);
    if (alsoVerify) await unlessRefused(() => verify(repository));
    const target = await sqlite(path("new", "app.db"));
    if (await unlessRefused(() => restore(repository, target)))
      expect(readFileSync(path("new", "app.db")).equals(committed)).toBe(true);
  });
});
