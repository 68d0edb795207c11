import { local } from "@stillopen/driver-local";
import { expect } from "vitest";
import { closing, scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { openStore } from "../dist/index.js";

export { scratch };

/** A handle and its data set "set". It is closed when the test ends. */
export async function open(location, options = {}) {
  const driver = typeof location === "string" ? local(location) : location;
  const store = closing(await openStore(driver, options));
  return { store, set: await store.dataSet("set") };
}

export async function all(entries) {
  const found = [];
  for await (const entry of entries) found.push(entry);
  return found;
}

export const keysOf = async (entries) => (await all(entries)).map(({ key }) => key);

/** The error of a call, whether it throws or rejects. Every error has a hint. */
export async function refusal(call, code) {
  const error = await (async () => call())().then(
    () => "It succeeded.",
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ name: "StillOpenError", code, hint: expect.any(String) });
  return error;
}

export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
