// An app that writes a file and then commits its row, and removes the row before the file.
import { createHash, randomBytes, randomInt } from "node:crypto";
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { Database } from "../../harness/database.js";

const db = new Database("app.db");
db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; CREATE TABLE uploads (path, hash)");
const [add, remove] = [
  "INSERT INTO uploads VALUES (?, ?)",
  "DELETE FROM uploads WHERE path = ?",
].map((sql) => db.prepare(sql));
const live = [];
process.on("disconnect", () => process.exit());
for (let number = 0; ; number++) {
  const [path, bytes] = [`${randomInt(8)}/${number}`, randomBytes(randomInt(1, 100_000))];
  mkdirSync(`uploads/${path[0]}`, { recursive: true });
  if (number % 3 === 0) {
    writeFileSync(`uploads/${path}.part`, bytes);
    renameSync(`uploads/${path}.part`, `uploads/${path}`);
  } else writeFileSync(`uploads/${path}`, bytes);
  add.run(path, createHash("md5").update(bytes).digest("hex"));
  live.push(path);
  if (live.length > 40) {
    const [gone] = live.splice(randomInt(live.length), 1);
    remove.run(gone);
    rmSync(`uploads/${gone}`);
  }
  if (number === 40) process.send("busy");
  await setTimeout(Number(process.argv[2] ?? 10));
}
