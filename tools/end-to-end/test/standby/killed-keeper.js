// Commits another file's pages to a copy, and is killed just before its nth change to any file.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { blockOf, tallyChange } from "@stillopen/core";
import { addressOfPage, PAGES } from "../../../../packages/sqlite/modules/pages.js";
import { Keeper } from "../../../../packages/sqlite/modules/standby/keeper.js";

const { copy, wanted, position, timeline, step } = JSON.parse(process.argv[2]);
const [before, after] = [copy, wanted].map((path) => fs.readFileSync(path));
const [tally, writes] = [{ count: 0, digest: 0 }, []];
for (let at = 0; at < after.length; at += 4096) {
  const [key, value] = [addressOfPage(1 + at / 4096), after.subarray(at, at + 4096)];
  tallyChange(tally, key, undefined, value);
  if (!value.equals(before.subarray(at, at + 4096))) writes.push({ key, value });
}
const keeper = new Keeper(copy, false);
await keeper.examine();
keeper.receive(blockOf(writes));

let steps = 0;
for (const name of ["writeSync", "renameSync", "rmSync", "ftruncateSync"]) {
  const original = fs[name];
  fs[name] = (...given) => {
    if (++steps === step) process.kill(process.pid, "SIGKILL");
    return original(...given);
  };
}
syncBuiltinESMExports();
await keeper.commit({
  state: { point: { position, time: 1, stamp: timeline }, dataSets: [{ ...PAGES, ...tally }] },
  ancestry: { ancestors: [{ timeline, position, time: 1 }], seen: {} },
  rewinds: false,
});
keeper.close();
