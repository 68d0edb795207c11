import { expect, test } from "vitest";
import { gatherAnswers } from "../dist/index.js";

const settle = () => new Promise(setImmediate);
const silence = () => new Promise(() => {});

/** Starts a request whose waits end only when the test says so. */
function gather(behaviours, signal?) {
  const [calls, waits] = [[], []];
  const participants = Object.entries(behaviours).map(([name, behaviour]) => {
    const steps = Object.entries({ writeTieUps() {}, writeBack() {}, ...behaviour });
    const noted = steps.map(([step, work]) => [
      step,
      (request) => calls.push(`${name} ${step} ${request.recoveryTime}`) && work(request),
    ]);
    return { name, ...Object.fromEntries(noted) };
  });
  const wait = (ms, over) =>
    new Promise((resolve) => {
      waits.push({ ms, over, end: () => resolve(undefined) });
      over.addEventListener("abort", () => resolve(undefined));
    });
  const options = { answerTimeoutMs: 1000, standInAfterMs: 10, wait, signal };
  const done = gatherAnswers(participants, { backup: "b", recoveryTime: 7 }, options);
  const isOver = () => Promise.race([done.then(() => true), settle().then(() => false)]);
  return { calls, waits, done, isOver };
}

test("asks for tie-ups, then write-back, and waits for the last answer", async () => {
  const gates = [];
  const gated = () => new Promise((resolve) => gates.push(resolve));
  const { calls, waits, isOver } = gather({ a: {}, b: { writeTieUps: gated, writeBack: gated } });
  expect(await isOver()).toBe(false);
  expect(calls).toEqual(["a writeTieUps 7", "b writeTieUps 7", "a writeBack 7"]);
  gates[0]();
  expect(await isOver()).toBe(false);
  expect(calls.at(-1)).toBe("b writeBack 7");
  gates[1]();
  expect(await isOver()).toBe(true);
  expect(waits.map(({ over }) => over.aborted)).toEqual([true, true, true, true]);
});

test("silence with no stand-in fails the backup, and names the participant", async () => {
  const { waits, done } = gather({ mute: { writeBack: silence } });
  await settle();
  expect(waits.at(-1).ms).toBe(1000);
  waits.at(-1).end();
  await expect(done).rejects.toMatchObject({ code: "NO_ANSWER", details: { participant: "mute" } });
});

test("one failure fails the backup with its cause, and calls the others off", async () => {
  const cause = new Error("no room");
  const { waits, done } = gather({
    a: { writeBack: () => Promise.reject(cause) },
    b: { writeBack: silence },
  });
  await expect(done).rejects.toMatchObject({ code: "NO_ANSWER", cause });
  expect(waits[1].over.aborted).toBe(true);
});

test("a stand-in works after the short wait, and the backup waits for it", async () => {
  let finish = () => {};
  const standIn = () => new Promise<void>((resolve) => (finish = resolve));
  const { calls, waits, isOver } = gather({ dead: { writeTieUps: silence, standIn } });
  expect(waits[0].ms).toBe(10);
  waits[0].end();
  expect(await isOver()).toBe(false);
  expect(calls).toEqual(["dead writeTieUps 7", "dead standIn 7"]);
  finish();
  expect(await isOver()).toBe(true);
});

test("a cancelled request is ABORTED, and no stand-in starts", async () => {
  const controller = new AbortController();
  const { calls, done } = gather({ a: { writeTieUps: silence, standIn() {} } }, controller.signal);
  controller.abort();
  await expect(done).rejects.toMatchObject({ code: "ABORTED" });
  expect(calls).toEqual(["a writeTieUps 7"]);
});
