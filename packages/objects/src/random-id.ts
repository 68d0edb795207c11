import { randomBytes } from "node:crypto";

/** Sixteen hex digits: the form of every id and stamp. */
export function randomId(): string {
  return randomBytes(8).toString("hex");
}
