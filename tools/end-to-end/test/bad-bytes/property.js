import { crc32 } from "node:zlib";
import { isStillOpenError } from "@stillopen/core";
import fc from "fast-check";
import { expect } from "vitest";
import { frozenPath, recordOf, VERSIONS } from "../frozen/record.js";
import { readFiles } from "../frozen/thaw.js";

const SCALE = process.env.STILLOPEN_LONG ? 10 : 1;
const SEED = Number(process.env.STILLOPEN_SEED ?? 1);

// Far above what any case needs, and far below what believing a bad length would cost.
const MOST_CPU_SECONDS = 5;
const MOST_GROWTH_KIB = 200 * 1024;

/** The frozen data is the same on every run, so a seed replays exactly. */
export function specimen(name, version = VERSIONS.at(-1)) {
  return { files: readFiles(frozenPath(version, name)), record: recordOf(version, name) };
}

/** The names of files by kind, so that each kind gets its own share of the cases. */
export function kindsIn(files) {
  const kinds = new Map();
  for (const name of files.keys()) {
    const kind = name.replace(/\b[0-9a-f]{8,}.*?(?=\/|$)|\d+/g, "*");
    kinds.set(kind, [...(kinds.get(kind) ?? []), name]);
  }
  return [...kinds];
}

/** Checks seeded cases, each of which has to be quick and small too. */
export function forAll(numRuns, arbitraries, check) {
  const property = fc.asyncProperty(fc.record(arbitraries), async (input) => {
    const [cpu, { maxRSS }] = [process.cpuUsage(), process.resourceUsage()];
    await check(input);
    expect(process.cpuUsage(cpu).user / 1e6).toBeLessThan(MOST_CPU_SECONDS);
    expect(process.resourceUsage().maxRSS - maxRSS).toBeLessThan(MOST_GROWTH_KIB);
  });
  const seed = crc32(expect.getState().currentTestName, SEED);
  // The peak of memory never falls, so such a failure could not be shrunk.
  return fc.assert(property, { seed, numRuns: numRuns * SCALE, endOnFailure: true });
}

/** These would put the blame for stored bytes on the caller, or on the network. */
const MISLEADING = ["INVALID_ARGUMENT", "UNAVAILABLE", "STORAGE_FAILED"];

/** What the work gives, or undefined if it is refused with one of our errors. */
export async function unlessRefused(work) {
  try {
    return await work();
  } catch (error) {
    if (!isStillOpenError(error) || MISLEADING.includes(error.code)) throw error;
    return undefined;
  }
}
