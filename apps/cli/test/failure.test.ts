import { expect, test } from "vitest";
import { usageError } from "../modules/failure.js";

test.each(["EFBIG: file too large, write", "EFBIG: file too large, write."])(
  "what a failure leaves is a sentence of its own after %j",
  (message) => {
    expect(usageError(message, "").leaving("Nothing was imported.", {}).message).toBe(
      "EFBIG: file too large, write. Nothing was imported.",
    );
  },
);
