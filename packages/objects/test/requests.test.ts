import { StillOpenError } from "@stillopen/core";
import { describe, expect, test } from "vitest";
import { checkConditions, Objects, objectDriver } from "../dist/index.js";
import { fails, fakeTime, once, place } from "./place.ts";

const BYTES = Buffer.from("ours");

/** Objects whose driver reads like this. */
function reading(read, retry, signal) {
  const calls = [];
  const driver = objectDriver({
    ...place().objects.driver.objects,
    read: (_, options) => read(options, calls.push(options)),
  });
  return { calls, objects: new Objects(driver, retry, signal) };
}

const outcomeOf = (promise) => promise.catch((error) => error);
const busy = () => Promise.reject(Object.assign(new Error("busy"), { retryable: true }));

describe("retries", () => {
  test("go on while they may help, up to a bound", async () => {
    const pass = fakeTime();
    const recovering = reading((_, count) => (count < 6 ? busy() : Promise.resolve(BYTES)));
    const down = reading(busy);
    const outcomes = [recovering, down].map(({ objects }) => outcomeOf(objects.read("a")));
    await pass(30_000);
    expect(await outcomes[0]).toEqual(BYTES);
    expect(await outcomes[1]).toMatchObject({
      code: "UNAVAILABLE",
      message: expect.stringContaining("/a failed 6 times: busy"),
    });
    expect(down.calls).toHaveLength(6);
  });

  test("that run out keep the driver's hint and details", async () => {
    const said = { hint: "Set the clock.", details: { status: 403 } };
    const skewed = () => Promise.reject(new StillOpenError("UNAVAILABLE", "skewed", said));
    const { objects } = reading(skewed, { attempts: 1 });
    expect(await outcomeOf(objects.read("a"))).toMatchObject({ code: "UNAVAILABLE", ...said });
  });

  test("are not made for a refusal or a driver's own error", async () => {
    const denied = Object.assign(new Error("no"), {
      name: "StillOpenError",
      code: "ACCESS_DENIED",
    });
    for (const [error, code] of [
      [denied, "ACCESS_DENIED"],
      [new TypeError("bug"), "STORAGE_FAILED"],
    ]) {
      const { objects, calls } = reading(() => {
        throw error;
      });
      await fails(objects.read("a"), code);
      expect(calls).toHaveLength(1);
    }
  });

  test("start a broken listing again, so it is whole, sorted and without repeats", async () => {
    const { objects, vault } = place();
    for (const name of "dbca") await objects.create(name, BYTES);
    const listed = await vault(once("list", "", { kind: "break-list" })).objects.list("");
    expect(listed.map(({ name }) => name)).toEqual([..."abcd"]);
  });
});

describe("deadlines", () => {
  test("end a request that never answers, even if the driver ignores its signal", async () => {
    const pass = fakeTime();
    const { objects, calls } = reading(() => new Promise(() => {}));
    const outcome = outcomeOf(objects.read("a"));
    await pass(19_000);
    expect(calls.map(({ signal }) => signal.aborted)).toEqual([false]);
    await pass(60_000);
    expect(await outcome).toMatchObject({ code: "UNAVAILABLE" });
    expect(calls.map(({ signal }) => signal.aborted)).toEqual([true, true, true]);
  });

  test("move with progress", async () => {
    const pass = fakeTime();
    const { objects, calls } = reading(
      () => new Promise((resolve) => setTimeout(resolve, 100_000, BYTES)),
    );
    const outcome = objects.read("a");
    for (let step = 0; step < 10; step++) {
      await pass(10_000);
      calls[0].onProgress();
    }
    expect(await outcome).toEqual(BYTES);
    expect(calls).toHaveLength(1);
  });

  test("leave a slow link room for a large upload", async () => {
    const pass = fakeTime();
    const create = () => new Promise((resolve) => setTimeout(resolve, 150_000, "created"));
    const outcome = new Objects(objectDriver({ ...place().objects.driver.objects, create })).create(
      "a",
      Buffer.alloc(4 * 2 ** 20),
    );
    await pass(240_000);
    expect(await outcome).toBe("created");
  });

  test.each([
    ["a request", () => new Promise(() => {})],
    ["the pause after one", busy],
  ])("cancelling ends %s", async (_, read) => {
    fakeTime();
    const caller = new AbortController();
    const { objects, calls } = reading(read, {}, caller.signal);
    const outcome = objects.read("a");
    setImmediate(() => caller.abort());
    await fails(outcome, "ABORTED");
    expect(calls).toHaveLength(1);
  });
});

describe("a create whose reply is lost", () => {
  const losing = () => once("create", "a", { kind: "lose-reply" });

  test("does not conflict with itself", async () => {
    expect(await place().vault(losing()).create("a", BYTES)).toBe("created");
  });

  test("still loses to a rival that wrote the same contents", async () => {
    const { vault } = place();
    await vault().create("a", BYTES);
    expect(await vault(losing()).create("a", BYTES)).toBe("exists");
  });

  test("does not take a garbled read of its own object for a rival's", async () => {
    const rules = [losing(), once("read", "a", { kind: "flip-byte" })];
    const vault = place().vault((call) => rules[0](call) ?? rules[1](call));
    await fails(vault.race("a", BYTES), "DAMAGED");
  });
});

test.each(["/srv/backups/app", "s3://backups", "s3://bucket/backups"])(
  "a first look that fails names the location %s whole",
  async (location) => {
    const list = () => Promise.reject(new Error(`cannot scan '${location}/backups/'`));
    const driver = objectDriver({ ...place().objects.driver.objects, list }, { location });
    const { message } = await outcomeOf(new Objects(driver).holds("backups/"));
    expect(message).toBe(`Listing ${location} failed: cannot scan '${location}'`);
  },
);

test("an upload that the server dropped is an error", async () => {
  const vault = place().vault(once("create", "a", { kind: "drop-write" }));
  await fails(vault.uploadJson("a", {}), "STORAGE_FAILED");
});

test.each(["", "A", "a//b", "a/", "/a", "a/../b", ".a", "a\\b", "a b", "a\n"])(
  "the name %j never reaches a driver",
  async (name) => {
    const { objects, calls } = reading(async () => BYTES);
    await fails(objects.read(name), "INVALID_ARGUMENT");
    expect(calls).toEqual([]);
  },
);

test("a probe tells whether conditions hold, and leaves nothing", async () => {
  const { objects, vault, names } = place();
  await checkConditions(objects);
  await checkConditions(vault(once("create", "", { kind: "lose-reply" })).objects);
  const ignoring = vault(({ method }) =>
    method === "create" ? { kind: "ignore-condition" } : undefined,
  );
  await fails(checkConditions(ignoring.objects), "UNSUPPORTED");
  expect(await names("")).toEqual([]);
});
