import type { Driver, ObjectStore } from "@stillopen/core";
import {
  type Call,
  type Fault,
  memory,
  memoryObjects,
  memoryStorage,
  randomFaults,
  withFaults,
} from "@stillopen/driver-kit";
import { expect, test } from "vitest";

const bytes = (...values: number[]) => Uint8Array.from(values);

async function names(objects: ObjectStore, found: string[] = []) {
  for await (const { name } of objects.list("", {})) found.push(name);
  return found;
}

async function setUp(fault: Fault) {
  const real = memoryObjects();
  for (const name of "abcd") await real.create(name, bytes(1, 2, 3, 4), {});
  return { real, faulty: withFaults(real, () => fault) };
}

function gate<T>() {
  let open!: (value: T) => void;
  const opened = new Promise<T>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

test("memory copies bytes in and out, and lists out of order", async () => {
  const objects = memoryObjects();
  const given = Buffer.from([1, 2]);
  await objects.create("a", given, {});
  given.fill(0);
  (await objects.read("a", {}))?.fill(0);
  expect(await objects.read("a", {})).toEqual(bytes(1, 2));
  for (const name of "bcdef") await objects.create(name, given, {});
  const listed = await names(objects);
  expect(listed).not.toEqual([..."abcdef"]);
  expect(listed.toSorted()).toEqual([..."abcdef"]);
});

test("memory drivers are remote, and no two share a location", () => {
  expect(memory("bank")).toMatchObject({ remote: true, location: expect.stringContaining("bank") });
  expect(memory("bank").location).not.toBe(memory("bank").location);
});

test.each([
  [undefined, { code: "UNAVAILABLE", retryable: true }],
  ["final" as const, { code: "STORAGE_FAILED", retryable: false }],
  [new Error("mine"), { message: "mine" }],
])("fail throws %s and makes no call", async (error, expected) => {
  const { real, faulty } = await setUp({ kind: "fail", error });
  await expect(faulty.create("new", bytes(1), {})).rejects.toMatchObject(expected);
  await expect(faulty.delete(["a"], {})).rejects.toMatchObject(expected);
  await expect(faulty.read("a", {})).rejects.toMatchObject(expected);
  await expect(faulty.stat("a", {})).rejects.toMatchObject(expected);
  await expect(names(faulty)).rejects.toMatchObject(expected);
  expect((await names(real)).sort()).toEqual([..."abcd"]);
});

test("lose-reply makes the call, then throws", async () => {
  const { real, faulty } = await setUp({ kind: "lose-reply" });
  await expect(faulty.create("e", bytes(1), {})).rejects.toMatchObject({ retryable: true });
  await expect(faulty.delete(["a"], {})).rejects.toMatchObject({ retryable: true });
  expect((await names(real)).sort()).toEqual([..."bcde"]);
});

test.each<Fault>([{ kind: "stall" }, { kind: "delay", ms: 3_600_000 }])(
  "$kind ends when the signal aborts",
  async (fault) => {
    const { real, faulty } = await setUp(fault);
    for (const signal of [AbortSignal.timeout(5), AbortSignal.abort()]) {
      await expect(faulty.create("e", bytes(1), { signal })).rejects.toMatchObject({
        code: "ABORTED",
      });
    }
    expect(await real.stat("e", {})).toBeUndefined();
  },
);

test("delay then makes the call", async () => {
  const { faulty } = await setUp({ kind: "delay", ms: 1 });
  expect((await names(faulty)).sort()).toEqual([..."abcd"]);
});

test("land-late stores the bytes as sent, after the caller gave up", async () => {
  const [release, landed] = [gate<void>(), gate()];
  const { real, faulty } = await setUp({
    kind: "land-late",
    until: release.opened,
    onLanded: landed.open,
  });
  const [sent, caller] = [bytes(7), new AbortController()];
  await expect(faulty.create("e", sent, { signal: caller.signal })).rejects.toThrow("Injected");
  caller.abort();
  sent.fill(0);
  expect(await real.stat("e", {})).toBeUndefined();
  release.open();
  expect(await landed.opened).toEqual({ status: "fulfilled", value: "created" });
  expect(await real.read("e", {})).toEqual(bytes(7));
});

test.each<[Fault, string, Uint8Array | undefined]>([
  [{ kind: "ignore-condition" }, "a", bytes(9)],
  [{ kind: "drop-write" }, "e", undefined],
])("%o says created", async (fault, name, stored) => {
  const { real, faulty } = await setUp(fault);
  expect(await faulty.create(name, bytes(9), {})).toBe("created");
  expect(await real.read(name, {})).toEqual(stored);
});

test.each<[Fault, Uint8Array]>([
  [{ kind: "truncate" }, bytes(1, 2)],
  [{ kind: "truncate", keepBytes: 0 }, bytes()],
  [{ kind: "flip-byte" }, bytes(1, 2, 252, 4)],
  [{ kind: "flip-byte", offset: -1 }, bytes(1, 2, 3, 251)],
])("%o spoils the read alone", async (fault, expected) => {
  const { real, faulty } = await setUp(fault);
  expect(await faulty.read("a", {})).toEqual(expected);
  expect(await faulty.read("missing", {})).toBeUndefined();
  expect(await real.read("a", {})).toEqual(bytes(1, 2, 3, 4));
});

test("a listing can be short, or fail part-way", async () => {
  expect(await names((await setUp({ kind: "short-list" })).faulty)).toHaveLength(2);
  const { faulty } = await setUp({ kind: "break-list", keep: 3 });
  const found: string[] = [];
  await expect(names(faulty, found)).rejects.toMatchObject({ retryable: true });
  expect(found).toHaveLength(3);
});

test("a fault that does not fit the method is refused", async () => {
  const { faulty } = await setUp({ kind: "truncate" });
  await expect(faulty.stat("a", {})).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
});

test("a rule can pause a call", async () => {
  const { real } = await setUp({ kind: "fail" });
  const [reached, resume] = [gate<Call>(), gate<void>()];
  const deleting = withFaults(real, async (call) => {
    reached.open(call);
    await resume.opened;
  }).delete(["a", "b"], {});
  expect(await reached.opened).toEqual({ method: "delete", name: "a", names: ["a", "b"] });
  expect(await names(real)).toHaveLength(4);
  resume.open();
  await deleting;
  expect(await names(real)).toHaveLength(2);
});

test("a driver keeps its location and its native parts", async () => {
  class Native implements Driver {
    location = "/here";
    remote = false;
    objects = memoryObjects();
    #storage = memoryStorage();
    async openStorage() {
      return this.#storage.open();
    }
    async fingerprint(name: string) {
      return `${this.location}:${name}`;
    }
    under(folder: string) {
      return Object.assign(new Native(), { location: `${this.location}/${folder}` });
    }
  }
  const faulty = withFaults(new Native(), () => ({ kind: "fail" }));
  expect(faulty).toMatchObject({ location: "/here", remote: false });
  expect(faulty.openLogSink).toBeUndefined();
  expect(await (await faulty.openStorage?.())?.snapshot()).toMatchObject({ revision: 0 });
  expect(await faulty.fingerprint?.("a")).toBe("/here:a");
  const inside = faulty.under?.("in");
  expect(inside?.location).toBe("/here/in");
  for (const each of [faulty, inside])
    await expect(each?.objects.stat("a", {})).rejects.toThrow("Injected");
});

test("random faults follow the seed, the rate and the method", () => {
  const draw = (seed: number) => {
    const rule = randomFaults({ seed, rate: 0.3 });
    return Array.from({ length: 1000 }, () => rule({ method: "read", name: "a", names: ["a"] }));
  };
  expect(draw(1)).toEqual(draw(1));
  expect(draw(1)).not.toEqual(draw(2));
  const faults = draw(1).filter(Boolean) as Fault[];
  expect(faults.length / 1000).toBeCloseTo(0.3, 1);
  expect(new Set(faults.map(({ kind }) => kind))).toEqual(new Set(["fail", "lose-reply", "delay"]));
  expect(() => randomFaults({ seed: 1, rate: 2 })).toThrow('"rate"');
});
