import { Violation } from "../violation.js";
import type { History, Sight, Update } from "./history.js";
import { changed, mismatch, type Records } from "./records.js";

const MAX_TRIES = 200_000;

/**
 * Throws unless one serial history, of a commit for each position, explains all that anyone was
 * told. Acknowledged updates have their positions. Any other position changed no record, or went to
 * an update whose caller never heard back, and a search finds which. `final` is the store at the end.
 */
export function explain(history: History, final: Records): void {
  const { acknowledged, sights, highest } = history;
  for (const [position, { who, receipt }] of acknowledged) {
    if (receipt && !final.has(receipt))
      throw new Violation("durability", `${who} was acknowledged at ${position}, and is lost.`);
  }
  const candidates = [...history.doubtful].filter(
    ({ change, receipt }) => change && (!receipt || final.has(receipt)),
  );
  const deadEnds = new Set<string>();
  let furthest = { position: -1, violation: new Violation("serializability", "") };
  const blame = (position: number, promise: Sight["promise"], message: string): false => {
    if (position > furthest.position)
      furthest = { position, violation: new Violation(promise, message) };
    return false;
  };

  /** Whether the rest can be explained, given the records at a position. */
  function goesOn(position: number, records: Records, left: Update[], open: Sight[]): boolean {
    const unexplained: Sight[] = [];
    for (const sight of [...open, ...sights.filter(({ first }) => first === position)]) {
      const wrong = mismatch(records, sight.reads);
      if (!wrong) continue;
      unexplained.push(sight);
      const { who, promise, first, last } = sight;
      if (position >= Math.min(last, highest))
        return blame(position, promise, `${who} saw ${wrong} (positions ${first} to ${position}).`);
    }
    if (position === highest) return true;

    const next = position + 1;
    const known = acknowledged.get(next);
    if (known) {
      const wrong = mismatch(records, known.reads);
      if (wrong)
        return blame(
          next,
          "serializability",
          `${known.who} committed at ${next}, yet saw ${wrong}.`,
        );
      return goesOn(
        next,
        known.change ? changed(records, known.change) : records,
        left,
        unexplained,
      );
    }
    const situation = [
      position,
      left.map((each) => candidates.indexOf(each)),
      unexplained.map((each) => sights.indexOf(each)),
      [...records].sort(),
    ].join(" ");
    if (deadEnds.has(situation)) return false;
    if (deadEnds.add(situation).size > MAX_TRIES) throw furthest.violation;
    const fits = (update: Update): boolean => {
      const { after, reads, change } = update;
      if (!change || after >= next || mismatch(records, reads)) return false;
      const others = left.filter((each) => each !== update);
      return goesOn(next, changed(records, change), others, unexplained);
    };
    // Those with a receipt are sure to be somewhere.
    return (
      left.some((each) => each.receipt && fits(each)) ||
      goesOn(next, records, left, unexplained) ||
      left.some((each) => !each.receipt && fits(each))
    );
  }

  if (!goesOn(0, new Map(), candidates, [])) throw furthest.violation;
  history.times.check();
}
