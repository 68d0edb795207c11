import { expect, test } from "vitest";
import { compareLog, newLogName, parseLogName } from "../src/repository/log-object.ts";

const [TIMELINE, OTHER, STAMP] = ["0123456789abcdef", "f123456789abcdef", "fedcba9876543210"];
const END = { position: 2 ** 47, time: 1_893_456_002_831, stamp: STAMP };

test.each([{}, { term: 12 }, { backup: OTHER }])(
  "a name gives back all that it has of %j",
  (owner) => {
    for (const timeline of [TIMELINE, OTHER]) {
      const name = newLogName(timeline, 907, END, owner);
      expect(parseLogName(name, 5)).toEqual({
        name,
        timeline,
        first: 907,
        end: END,
        size: 5,
        ...owner,
      });
      expect(parseLogName(`${name}.bak`)).toBeUndefined();
    }
  },
);

test("log objects are ordered as their names are", () => {
  const names = [OTHER, TIMELINE].flatMap((timeline) =>
    [100, 9, 9, 10].map((first) => newLogName(timeline, first, END, {})),
  );
  const ordered = names.map((name) => parseLogName(name)).sort(compareLog);
  expect(ordered.map(({ name }) => name)).toEqual(names.toSorted());
});
