import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import {
  blockOf,
  dataSetOf,
  entriesIn,
  NO_ANCESTRY,
  rangeOfDataSet,
  StillOpenError,
} from "@stillopen/core/internal";
import { sourceSuite } from "@stillopen/source-kit/suite";
import { expect, test } from "vitest";
import {
  knowingEngine,
  levelSubject,
  mapEngine,
  mapSubject,
  recordsOf,
  storeSubject,
} from "./subjects.js";

/** The object, with some members in place of its own. */
const over = (good, members) =>
  new Proxy(
    {},
    {
      has: (_, name) => name in members || name in good,
      get: (_, name) =>
        name in members ? members[name] : (good[name]?.bind?.(good) ?? good[name]),
    },
  );

/** Changes what one async method gives. */
const giving = (good, method, change) =>
  over(good, {
    async [method](...given) {
      const result = await good[method](...given);
      return over(result, await change(result, ...given));
    },
  });

const app = (change, subject = levelSubject) => giving(subject, "open", change);
const session = (change, subject) =>
  app(
    ({ source }, path) => ({ source: giving(source, "openSession", (good) => change(good, path)) }),
    subject,
  );
const capture = (change, subject) =>
  session((good) => ({ capture: giving(good, "capture", change).capture }), subject);
const log = (change) => session(({ log }) => ({ log: over(log, change(log)) }), storeSubject);
const target = (change) => giving(levelSubject, "target", change);
const writer = (change) =>
  target((good, path) => ({
    openWriter: giving(good, "openWriter", (each) => change(each, path)).openWriter,
  }));
const engine = (kind, members, good = mapEngine) => mapSubject({ ...good, kind, ...members });

const entries = (change) =>
  capture((good) => ({
    async *blocks(range) {
      for await (const { bytes } of good.blocks(range))
        yield { bytes: blockOf(change(entriesIn(bytes))) };
    },
  }));
const refuse = (code) => Promise.reject(new StillOpenError(code, "It will not."));
const TIMELINE = "0123456789abcdef";

/** What is wrong, words from the name of the case that must catch it and from its failure, and the source. */
const FLAWS = [
  [
    "fails when it has no records",
    "empty database",
    "out of order",
    entries((all) => (all.length > 0 ? all : [{ key: Buffer.of(9), value: Buffer.of() }])),
  ],
  [
    "skips the empty key",
    "any bytes",
    "Records are missing",
    entries((all) => all.filter(({ key }) => key.length > 6)),
  ],
  [
    "passes over a range's start",
    "keep to their range",
    "other keys",
    capture((good) => ({ blocks: ({ start }) => good.blocks(rangeOfDataSet(dataSetOf(start))) })),
  ],
  [
    "reads live records",
    "nothing that was written after",
    "differs",
    engine("live", { snapshot: ({ map }) => ({ records: () => recordsOf(map) }) }),
  ],
  [
    "leaves deletions out of its changes",
    "every insertion",
    "610 records, not 609",
    engine("forgetful", {
      snapshot(db, context) {
        const { records, changes } = knowingEngine.snapshot(db, context);
        return {
          records,
          changes: { ...changes, since: (at) => changes.since(at).filter(([, value]) => value) },
        };
      },
    }),
  ],
  [
    "stays locked when a copy is not read to its end",
    "cancelled backup",
    "It will not",
    app(({ source }) => {
      let isLocked = false;
      const locking = (good) => {
        if (isLocked) return refuse("LOCKED");
        isLocked = true;
        return {
          async *blocks(range) {
            yield* good.blocks(range);
            isLocked = false;
          },
        };
      };
      return {
        source: giving(source, "openSession", (good) => ({
          capture: giving(good, "capture", locking).capture,
        })),
      };
    }),
  ],
  [
    "takes no lock for a sharp backup",
    "sharp backup",
    "and did not",
    session((good) => ({ capture: (how) => good.capture({ ...how, mode: "snapshot" }) })),
  ],
  [
    "has no drill",
    "entered for drills",
    "needs the package",
    session(({ identity }) => ({ identity: { ...identity, kind: "unknown" } })),
  ],
  [
    "makes up its timeline",
    "timeline outlives",
    "timeline changed",
    session(({ identity }) => ({
      identity: { ...identity, timeline: randomBytes(8).toString("hex") },
    })),
  ],
  [
    "writes over a note",
    "notes are created once",
    "another",
    session(({ state: { notes } }) => ({
      state: {
        notes: {
          ...notes,
          create: (name, value) => notes.delete([name]).then(() => notes.create(name, value)),
        },
      },
    })),
  ],
  [
    "has one timeline for all databases",
    "another database",
    "one timeline",
    session(({ identity }) => ({ identity: { ...identity, timeline: TIMELINE } })),
  ],
  [
    "takes its timeline from its path",
    "is moved",
    "another source",
    session(({ identity }, path) => ({
      identity: { ...identity, timeline: Buffer.from(path).toString("hex").slice(-16) },
    })),
  ],
  [
    "remembers backups that it never made",
    "went its own way",
    "and did not",
    session(({ state: { notes } }) => ({
      state: { notes: { ...notes, read: async (name) => (await notes.read(name)) ?? {} } },
    })),
  ],
  [
    "keeps a block for later",
    "block's memory",
    "malformed",
    writer((good) => {
      const blocks = [];
      return {
        load: async (block) => void blocks.push(block),
        async finish(...given) {
          for (const block of blocks) await good.load(block);
          return good.finish(...given);
        },
      };
    }),
  ],
  [
    "writes straight to its path",
    "unfinished restore",
    "absent",
    writer((_, path) => {
      mkdirSync(path);
      writeFileSync(`${path}/CURRENT`, "");
      return {};
    }),
  ],
  [
    "clears its path for a writer",
    "never written over",
    "and did not",
    target((good, path) => ({
      openWriter(...given) {
        rmSync(path, { recursive: true, force: true });
        return good.openWriter(...given);
      },
    })),
  ],
  [
    "forgets its ancestry",
    "knows its ancestry",
    "lacks the ancestry",
    writer((good) => ({ finish: (state) => good.finish(state, NO_ANCESTRY) })),
  ],
  [
    "is replaced under its app",
    "refused while the database is open",
    "and did not",
    over(engine("unlocked", {}), { replaces: true }),
  ],
  [
    "deletes what it replaces",
    "sets the old files aside",
    "not where swap said",
    target((good) => ({
      openReplacement: giving(good, "openReplacement", (each) => ({
        async swap() {
          const aside = await each.swap();
          rmSync(aside, { recursive: true });
          return aside;
        },
      })).openReplacement,
    })),
  ],
  [
    "has one position for ever",
    "higher position",
    "1 came after 1",
    capture(({ state }) => ({ state: { ...state, point: { ...state.point, position: 1 } } })),
  ],
  [
    "has no clock",
    "a time restores",
    "differs",
    capture(({ state }) => ({ state: { ...state, point: { ...state.point, time: 1 } } })),
  ],
  [
    "reports a head that is behind",
    "fuzzy copy",
    "should lack",
    capture(({ state }) => ({ settledState: async () => state }), storeSubject),
  ],
  [
    "keeps no log for a repository",
    "every commit",
    "cannot be restored",
    log((good) => ({
      async *read(after, through) {
        if (through > after.position + 2) await refuse("RETIRED");
        yield* good.read(after, through);
      },
    })),
  ],
  [
    "calls a foreign point retired",
    "another history",
    "FOREIGN_HISTORY",
    log((good) => ({
      async *read(after, through) {
        try {
          yield* good.read(after, through);
        } catch {
          await refuse("RETIRED");
        }
      },
    })),
  ],
  [
    "passes over what it prepared",
    "prepared state",
    "another point",
    session(
      (good) => ({ capture: (how) => good.capture({ ...how, prepared: undefined }) }),
      storeSubject,
    ),
  ],
];

function suiteOf({ open, target, log, replaces, maxKeyBytes }) {
  return sourceSuite({ open, target, log, replaces, maxKeyBytes });
}

test.each(FLAWS)("the suite catches a source that %s", async (_, caughtBy, says, subject) => {
  const cases = suiteOf(subject).filter(({ name }) => name.includes(caughtBy));
  expect(cases).toHaveLength(1);
  await expect(cases[0].run()).rejects.toThrow(says);
});

test("every case catches some flaw", () => {
  const names = [levelSubject, storeSubject].flatMap(suiteOf).map(({ name }) => name);
  expect(names.filter((name) => !FLAWS.some(([, words]) => name.includes(words)))).toEqual([]);
});
