import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { benchIn, type Row, SIZES, type Suite } from "./bench.js";
import { tenfold, toFolder, toMinio } from "./bulk/copies.js";

import { uploads } from "./bulk/uploads.js";

import { everyday } from "./everyday/everyday.js";
import { busyFleet, idleFleet } from "./fleet.js";
import { busyWeek, history } from "./history/history.js";
import { commitBytes } from "./sqlite-log/commit-bytes.js";
import { largeTransaction } from "./sqlite-log/large-transaction.js";
import { rowsOfPast } from "./sqlite-log/rows.js";
import { standbyLag } from "./sqlite-log/standby-lag.js";
import { tableOf } from "./table.js";
import { commits, updaters } from "./transfers/commits.js";
import { inBucket, oneCommit, recovery, shipping } from "./transfers/log.js";
import { protectedSqlite } from "./transfers/protected-sqlite.js";
import { slowApp, unawareApp } from "./transfers/unaware-app.js";
import { stalls, underBackup } from "./transfers/under-backup.js";

const SUITES: Record<string, Suite> = {
  commits,
  updaters,
  everyday,
  "one-commit": oneCommit,
  "under-backup": underBackup,
  stalls,
  recovery,
  shipping,
  bucket: inBucket,
  app: unawareApp,
  "slow-app": slowApp,
  sqlite: protectedSqlite,
  "idle-fleet": idleFleet,
  "busy-fleet": busyFleet,
  "commit-bytes": commitBytes,
  "large-transaction": largeTransaction,
  standby: standbyLag,
  rows: rowsOfPast,
  folder: toFolder,
  uploads,
  minio: toMinio,
  tenfold,
  history,
  "busy-week": busyWeek,
};

const USAGE = `Usage: pnpm bench [--tiny] [--rounds N] [suite...]
Suites: ${Object.keys(SUITES).join(", ")}. The default is all; tenfold needs 35 GiB in TMPDIR.`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { tiny: { type: "boolean" }, rounds: { type: "string" }, help: { type: "boolean" } },
});
const base = values.tiny ? SIZES.tiny : SIZES.full;
const size = { ...base, rounds: Number(values.rounds ?? base.rounds) };
if (
  values.help ||
  !(Number.isInteger(size.rounds) && size.rounds >= 1) ||
  positionals.some((name) => !Object.hasOwn(SUITES, name))
) {
  console.error(USAGE);
  process.exit(values.help ? 0 : 2);
}

process.env.AWS_EC2_METADATA_DISABLED = "true";
const rows: Row[] = [];
try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(SUITES)) {
    const root = mkdtempSync(join(tmpdir(), "stillopen-bench-"));
    console.error(name);
    rows.push(
      ...(await (SUITES[name] as Suite)(benchIn(root, size)).finally(() =>
        rmSync(root, { recursive: true, force: true }),
      )),
    );
  }
} finally {
  const machine = `${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`;
  const rounds = size.rounds > 1 ? `Medians of ${size.rounds} alternating rounds` : "One round";
  const caveat = values.tiny ? " At the tiny size, which only shows that the benchmarks run." : "";
  console.log(`${tableOf(rows)}\n\n${rounds}, on ${machine}.${caveat}`);
}
