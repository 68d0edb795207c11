import { type Objects, readAhead } from "@stillopen/objects/internal";
import { GROUPS } from "../repository/groups.js";
import type { History } from "../repository/history.js";
import { PIECES, parsePieceName } from "../repository/log-object.js";
import {
  COPIES,
  confirmedIn,
  KEYS,
  type Manifest,
  manifestNameOf,
} from "../repository/manifest.js";
import { MARKS, parseMarkName } from "../repository/marks.js";
import type { Access } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import { ignoresLocks } from "./locks.js";
import type { LockPeriod } from "./period.js";
import { type LockRecord, readLockRecord, writeLockRecord } from "./record.js";
import { type Term, type Wanted, wantedLocks } from "./wanted.js";

const PARALLEL_REQUESTS = 16;
const SHORTEST_MS = 5000;

type Ends = LockRecord["copies"][string];

/** Extends the locks on all that a source's restore points of this period need, wherever they fall short. */
export async function renewLocks(access: Access, period: LockPeriod): Promise<void> {
  const { vault, top, place } = access;
  const now = await vault.objects.checkLocks();
  const record = await readLockRecord(vault, now);
  const before = JSON.stringify(record);
  const source = await place?.record(top);
  const history = await historyFor(access, record, (each) =>
    wantedLocks(each, period, now, source?.deletedAt),
  );
  const wanted = wantedLocks(history, period, now, source?.deletedAt);
  if (wanted.length === 0) return;

  const renewal = new Renewal(vault.objects, record, history);
  const longest = wanted.reduce<Term>((a, b) => (b.atLeast > a.atLeast ? b : a), {
    atLeast: 0,
    until: 0,
  });
  // First what every point needs, and then the newest points, in case this is cut short.
  const atTop = [...(await top.objects.ownNames(KEYS)), ...(source?.objects.slice(-1) ?? [])];
  await extend(top.objects, atTop, longest);
  await extend(vault.objects, whatDecidesTheLog(history), longest);
  for (const each of wanted.toSorted((a, b) => b.atLeast - a.atLeast)) await renewal.renew(each);
  // A member whose receipt was never written counts by its group's record alone.
  const confirmed = confirmedIn(history.leftovers.publications);
  for (const each of wanted.filter(({ backup }) => backup.group && !confirmed.has(backup.id)))
    await extend(top.objects, [GROUPS + each.backup.group], each);
  if (JSON.stringify(record) !== before) await writeLockRecord(vault, record, now);
}

/** Lists the log only from the first restore point that the record does not settle. */
async function historyFor(
  access: Access,
  record: LockRecord,
  wantedIn: (history: History) => Wanted[],
): Promise<History> {
  const recent = await access.history({ from: Number.POSITIVE_INFINITY });
  const unlisted = wantedIn(recent).filter(
    (each) =>
      !isSettled(record, each) && each.backup.recoveryTime.position < each.timeline.listedAfter,
  );
  if (unlisted.length === 0) return recent;
  const from = unlisted.reduce(
    (least, { backup }) => Math.min(least, backup.end.position),
    Infinity,
  );
  return access.history({ from });
}

function isSettled({ logs }: LockRecord, { backup, atLeast, through }: Wanted): boolean {
  const known = logs[backup.id];
  return known !== undefined && known.first >= atLeast && known.through >= through;
}

/** Without its removal record, log that was taken back would count again. */
function whatDecidesTheLog({ leftovers }: History): string[] {
  const { removals, withdrawn } = leftovers;
  return removals.flatMap(({ of, name }) =>
    withdrawn.length > 0 && (of === "upload" || of === "earlier-terms") ? [name] : [],
  );
}

/** One pass over a source's backups and log, which brings the record up to date. */
class Renewal {
  readonly #objects: Objects;
  readonly #record: LockRecord;
  readonly #receipts: ReadonlyMap<string, string | undefined>;
  readonly #besideLog = new Map<Timeline, { name: string; position: number }[]>();

  constructor(objects: Objects, record: LockRecord, { leftovers }: History) {
    this.#receipts = new Map(leftovers.publications.map(({ id, receipt }) => [id, receipt]));
    this.#objects = objects;
    this.#record = record;
  }

  async renew(wanted: Wanted): Promise<void> {
    const { timeline, backup, through, atLeast } = wanted;
    const seen = new Set<Manifest>();
    for (
      let link: Manifest | undefined = backup;
      link && !seen.has(link);
      link = timeline.backup(link.parent ?? "")
    ) {
      seen.add(link);
      await this.#renewCopy(link, wanted);
    }
    if (isSettled(this.#record, wanted)) return;
    const known = this.#record.logs[backup.id];
    const kept = known && known.first >= atLeast ? known : undefined;
    const after = kept?.through ?? backup.recoveryTime.position;
    const names = [
      ...timeline.cover(after, through).objects,
      ...(await this.#piecesAndMarksOf(timeline)).filter(
        ({ position }) => position >= after && position <= through,
      ),
      ...timeline.receipts
        .slice(0, 1)
        .filter(({ end }) => end.position > after && end.position <= through),
    ].map(({ name }) => name);
    const ends = await extend(this.#objects, names, wanted, kept);
    this.#record.logs[backup.id] = { ...ends, through };
  }

  async #renewCopy(backup: Manifest, term: Term): Promise<void> {
    if ((this.#record.copies[backup.id]?.first ?? 0) >= term.atLeast) return;
    const folders = await Promise.all(
      [backup.id, ...backup.borrows].map((id) => this.#objects.ownNames(`${COPIES}${id}/`)),
    );
    const copy = folders.flat().filter((name) => !name.includes("/alive-"));
    const names = [...copy, manifestNameOf(backup), this.#receipts.get(backup.id) ?? []].flat();
    this.#record.copies[backup.id] = await extend(this.#objects, names, term);
  }

  async #piecesAndMarksOf(timeline: Timeline): Promise<{ name: string; position: number }[]> {
    const known = this.#besideLog.get(timeline);
    if (known) return known;
    const listed = await Promise.all(
      [PIECES, MARKS].map((folder) => this.#objects.ownNames(`${folder}${timeline.id}/`)),
    );
    const found = listed.flat().flatMap((name) => {
      const parsed = parsePieceName(name) ?? parseMarkName(name);
      return parsed ? [{ name, position: parsed.position }] : [];
    });
    this.#besideLog.set(timeline, found);
    return found;
  }
}

/** Asks first, since that costs a tenth of what setting a lock does. `known` is of objects that are not named. */
async function extend(
  objects: Objects,
  names: readonly string[],
  { atLeast, until }: Term,
  known?: Ends,
): Promise<Ends> {
  let isProven = false;
  const extendOne = async (name: string): Promise<number | undefined> => {
    const end = await objects.lockedUntil(name);
    if (end === undefined || end >= atLeast) return end;
    // A long renewal can outlast a point's last moments, and the server takes no date that has passed.
    const to = Math.max(until, (await objects.checkLocks()) + SHORTEST_MS);
    await objects.lock(name, to);
    if (!isProven && (await objects.lockedUntil(name)) === 0) throw ignoresLocks(objects.driver);
    isProven = true;
    return to;
  };
  let [first, last] = [known?.first ?? Number.POSITIVE_INFINITY, known?.last ?? 0];
  for await (const end of readAhead(names, PARALLEL_REQUESTS, extendOne))
    if (end !== undefined) [first, last] = [Math.min(first, end), Math.max(last, end)];
  return last === 0 ? { first: until, last: until } : { first, last };
}
