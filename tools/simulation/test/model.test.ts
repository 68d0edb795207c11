import { expect, test } from "vitest";
import { explain } from "../dist/model/explain.js";
import { History } from "../dist/model/history.js";
import { readOfAll, readOfOne } from "../dist/model/records.js";
import { Times } from "../dist/model/times.js";

const put = (value) => ({ writes: new Map([["a", value]]) });

/** Checks a history that ends at a position with `a` as its only record. */
function check(history, position, value) {
  const final = new Map(value ? [["a", value]] : []);
  history.sawAt("the end", "durability", { position, least: 0 }, [readOfAll("", final)]);
  return () => explain(history, final);
}

test("an update whose caller never heard back may have committed, or not", () => {
  for (const value of ["doubtful", undefined]) {
    const history = new History();
    history.begin("killed", put("doubtful"));
    expect(check(history, 1, value)).not.toThrow();
  }
});

test("one that was refused has not", () => {
  const history = new History();
  history.refuse(history.begin("refused", put("1")));
  expect(check(history, 1, "1")).toThrow("a as 1");
});

test("a doubtful update commits at most once", () => {
  const history = new History();
  history.begin("killed", put("1"));
  history.sawAt("reader", "serializability", { position: 1, least: 0 }, [readOfOne("a", "1")]);
  history.acknowledge(history.begin("second", put("2")), 2);
  expect(check(history, 3, "1")).toThrow("a as 1");
});

test("a read may not be older than what was acknowledged before it", () => {
  const history = new History();
  history.acknowledge(history.begin("first", put("1")), 1);
  history.acknowledge(history.begin("second", put("2")), 2);
  history.sawSince("stale", history.highest, [readOfOne("a", "1")]);
  expect(check(history, 2, "2")).toThrow("stale saw a as 1");
});

test("nor show what was asked for only after it", () => {
  const history = new History();
  history.sawSince("early", 0, [readOfOne("a", "1")]);
  history.acknowledge(history.begin("first", put("1")), 1);
  expect(check(history, 1, "1")).toThrow("early saw a as 1");
});

test("an acknowledged update has to be there at the end", () => {
  const history = new History();
  history.acknowledge(history.begin("first", put("1")), 1);
  expect(check(history, 1, undefined)).toThrow("a as absent");
});

test("a restore by time has every listed commit up to that time, and no later one", () => {
  const times = new Times();
  for (const [position, time] of [10, 20, 20, 30].entries())
    times.note("commit", { position, time });
  expect(() => times.stopped("late", 29, { position: 3, time: 30 }, 3)).toThrow("from 30");
  times.stopped("at the range's end", 20, { position: 1, time: 20 }, 1);
  expect(() => times.check()).not.toThrow();
  times.stopped("early", 20, { position: 1, time: 20 }, 3);
  expect(() => times.check()).toThrow("early stopped at 1");
});
