import { expect, test } from "vitest";
import { history, undo } from "../dist/index.js";

const REFUSED = { code: "INVALID_ARGUMENT", message: expect.stringMatching(/open store/) };

test.each([["./store"], [{ location: "./store" }], [undefined]])(
  "undo and history refuse %j in place of a store",
  async (store) => {
    await expect(undo(store, 1)).rejects.toMatchObject(REFUSED);
    await expect(history(store, "accounts", "a").next()).rejects.toMatchObject(REFUSED);
  },
);

test("undo rejects a bad option, and does not throw it", async () => {
  await expect(undo({ undo() {} }, 1, { dry: true })).rejects.toThrow('no option "dry"');
});
