import { expect, test } from "vitest";
import { Needs } from "../modules/upkeep/needs.js";

const backupAt = (position, rest) => ({
  id: `at-${position}`,
  timeline: "t",
  recoveryTime: { position },
  end: { position },
  borrows: [],
  ...rest,
});

test("the backup after a gap stays while a running increment keeps the log around that gap", () => {
  const backups = [backupAt(10), backupAt(17, { gapAfter: 10 }), backupAt(19), backupAt(21)];
  const history = { backups, current: [], timelines: [], leftovers: { publications: [] } };
  const control = {
    timeline: "t",
    uses: ["at-10"],
    logAfter: 10,
    state: { point: { position: 22 } },
  };
  const keptIf = (isAlive) => {
    const needs = new Needs([]);
    needs.add(
      { history, unfinished: [{ id: "running", control }] },
      [[backups[3], true]],
      () => isAlive,
    );
    return [...needs.backups].sort();
  };
  expect(keptIf(true)).toEqual(["at-10", "at-17", "at-21", "running"]);
  expect(keptIf(false)).toEqual(["at-21"]);
});
