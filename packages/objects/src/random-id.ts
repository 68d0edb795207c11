import { randomUUID } from "node:crypto";

/** Sixteen hex digits: the form of every id and stamp. A UUID's random parts come from a cache, which is quick. */
export function randomId(): string {
  const uuid = randomUUID();
  return uuid.slice(0, 8) + uuid.slice(-8);
}
