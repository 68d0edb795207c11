// What a sidecar costs an app that knows nothing of it: one that has no busy timeout, and reads before it writes.

import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { alternate, type Bench, check, type Row, type Suite } from "../bench.js";
import { cpuMsOfChildren, has } from "../programs.js";
import { openSqlite } from "../sqlite.js";
import { startSidecar } from "../sqlite-log/sidecar.js";
import { against, milliseconds, perSecond } from "../table.js";
import { earlyRow } from "./protected-sqlite.js";

type Name = "nothing" | "StillOpen" | "Litestream";
type Figures = { rate: number; earlyRate: number; errors: number; cpuMs: number };

const SQLITE_BUSY = 5;
const TRANSACTION =
  "BEGIN; SELECT max(rowid) FROM notes; INSERT INTO notes VALUES (randomblob(80)); COMMIT";

export const unawareApp: Suite = async (bench) => {
  const sidecars = sidecarsOf(bench);
  const rows: Row[] = [];
  for (const [pace, pauseMs, warmUpSeconds] of [
    ["1 ms apart", 1, 0],
    ["flat out", 0, bench.warmUpSeconds],
  ] as const) {
    const results = await alternate(bench, ["nothing" as const, ...sidecars], (name) =>
      write(bench, name, { pauseMs, warmUpSeconds, seconds: bench.seconds / 2 }),
    );
    const shown = ({ rate, errors }: Figures): string =>
      `${perSecond(rate)}, ${errors} lock errors`;
    const { nothing, StillOpen: ours, Litestream: peer } = results;
    const row = { work: `Deferred commits with no busy timeout, ${pace}`, ours: shown(ours) };
    const ratio = ours.rate / nothing.rate;
    const target = { text: "0.9 ×, with no error", met: ratio >= 0.9 && ours.errors === 0 };
    rows.push({ ...row, peer: `unprotected ${shown(nothing)}`, ratio, target });
    if (warmUpSeconds > 0) rows.push(earlyRow(ours, nothing));
    if (peer)
      rows.push({ ...row, peer: `Litestream ${shown(peer)}`, ...against(ours.rate / peer.rate) });
  }
  return rows;
};

/** A minute has each side's periodic work in it: our heartbeat and confirmations, and Litestream's first compactions. */
export const slowApp: Suite = async (bench) => {
  if (process.platform !== "linux") return [];
  const [warmUpSeconds, seconds] = [3 * bench.warmUpSeconds, 7.5 * bench.seconds];
  const { StillOpen: ours, Litestream: peer } = await alternate(bench, sidecarsOf(bench), (name) =>
    write(bench, name, { pauseMs: 1000 / 3, warmUpSeconds, seconds }),
  );
  const row = { work: "CPU for each second at 3 commits a second", ours: milliseconds(ours.cpuMs) };
  if (!peer) return [row];
  const ratio = against(peer.cpuMs / ours.cpuMs, 0.67);
  return [{ ...row, peer: `Litestream ${milliseconds(peer.cpuMs)}`, ...ratio }];
};

function sidecarsOf(bench: Bench): Name[] {
  return has(bench, "litestream") ? ["StillOpen", "Litestream"] : ["StillOpen"];
}

async function write(
  bench: Bench,
  name: Name,
  { pauseMs, warmUpSeconds, seconds }: { pauseMs: number; warmUpSeconds: number; seconds: number },
): Promise<Figures> {
  const path = join(bench.folder("app"), "app.db");
  const database = openSqlite(path);
  database.exec(
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE notes (body)",
  );
  const sidecar = name === "nothing" ? undefined : await startSidecar(bench, name, path);
  database.exec("PRAGMA busy_timeout = 0");
  let errors = 0;
  const commitFor = async (duration: number): Promise<number> => {
    let commits = 0;
    for (const end = performance.now() + duration * 1000; performance.now() < end; ) {
      try {
        database.exec(TRANSACTION);
        commits++;
      } catch (error) {
        if ((Object(error).errcode & 0xff) !== SQLITE_BUSY) throw error;
        if (database.isTransaction) database.exec("ROLLBACK");
        errors++;
      }
      if (pauseMs > 0) await setTimeout(pauseMs);
    }
    return commits;
  };
  const early = await commitFor(warmUpSeconds);
  const [cpuBefore, start] = [cpuMsOfChildren(process.pid), performance.now()];
  const commits = await commitFor(seconds);
  const elapsed = (performance.now() - start) / 1000;
  const cpuMs = (cpuMsOfChildren(process.pid) - cpuBefore) / elapsed;
  await sidecar?.stop();
  database.close();

  const restored = sidecar ? join(bench.folder("restored"), "app.db") : path;
  await sidecar?.restore(restored);
  const copy = openSqlite(restored);
  const { count } = copy.prepare("SELECT count(*) AS count FROM notes").get();
  copy.close();
  check(count === early + commits, `${name} has ${count} of ${early + commits} commits`);
  return {
    rate: commits / elapsed,
    earlyRate: warmUpSeconds && early / warmUpSeconds,
    errors,
    cpuMs,
  };
}
