import { kernel } from "../kernel.js";
import { delayOf, IMMEDIATE_MS } from "./globals.js";

// What the product gets for node:timers/promises.

export function setTimeout(ms?: number): Promise<void> {
  return kernel.sleep(delayOf(ms));
}

export function setImmediate(): Promise<void> {
  return kernel.sleep(IMMEDIATE_MS);
}
