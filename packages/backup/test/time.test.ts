import { afterEach, expect, test, vi } from "vitest";
import { readTime } from "../src/restore/time.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

test.each([
  ["2026-03-01T12:00:00Z", "2026-03-01T12:00:00Z"],
  ["2026-03-01 12:00+05:30", "2026-03-01T06:30:00Z"],
  ["2026-03-01T12:00", "2026-03-01T17:00:00Z"],
  ["20260301T120000,5-0330", "2026-03-01T15:30:00.500Z"],
  ["2026-03-01t12z", "2026-03-01T12:00:00Z"],
  ["2016-12-31T23:59:60Z", "2016-12-31T23:59:59Z"],
  ["2026-11-01T02:00", "2026-11-01T07:00:00Z"],
  ["2026-07-01", "2026-07-01T04:00:00Z"],
  ["10 minutes ago", "2026-08-01T11:50:00Z"],
  ["10min ago", "2026-08-01T11:50:00Z"],
  ["2h ago", "2026-08-01T10:00:00Z"],
  ["1 Day ago", "2026-07-31T12:00:00Z"],
])("in New York, %s is %s", (text, expected) => {
  vi.stubEnv("TZ", "America/New_York");
  vi.setSystemTime("2026-08-01T12:00:00Z");
  expect(readTime(text).time).toBe(Date.parse(expected));
});

test.each([
  ["2026-11-01T01:30", /happens twice/],
  ["2026-03-08T02:30", /does not exist/],
  ...[
    "2026-02-30",
    "2026-13-01",
    "2026-03",
    "2026-03-01T25:00",
    "01/02/2026",
    "12:00",
    "1700000000",
    "1 month ago",
    "1m ago",
    "10 minutes",
    "",
  ].map((text) => [text, /is not a time/]),
  ["2026-03-01T12:00+25:00", /is not a time/],
  ["2026-03-01T12:00[Europe/Paris]", /is not a time/],
])("in New York, %j is refused", (text, message) => {
  vi.stubEnv("TZ", "America/New_York");
  expect(() => readTime(text)).toThrow(message);
});

test("a local time says how it was read, and an ambiguous one gives both offsets", () => {
  vi.stubEnv("TZ", "America/St_Johns");
  expect(readTime("2026-07-01 12:00").readAs).toBe(
    "local time in America/St_Johns, 2026-07-01T12:00:00-02:30",
  );
  expect(() => readTime("2026-11-01T01:30")).toThrow(
    expect.objectContaining({
      code: "INVALID_ARGUMENT",
      hint: "Give an offset: 2026-11-01T01:30:00-02:30 or 2026-11-01T01:30:00-03:30.",
    }),
  );
});
