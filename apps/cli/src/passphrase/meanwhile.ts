import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { DERIVING_KEY } from "@stillopen/objects/internal";

/**
 * Waits for an opening, and loads code while its key is derived, which leaves this thread idle for about
 * a quarter of a second. To begin sooner would hold up the reads that lead there. A failure to load is
 * left to whoever needs that code, so errors come in their usual order.
 */
export async function whileDerivingKey<T>(
  open: () => Promise<T>,
  preload: () => Promise<unknown>,
): Promise<T> {
  const begin = (): void => void preload().catch(() => {});
  subscribe(DERIVING_KEY, begin);
  try {
    return await open();
  } finally {
    unsubscribe(DERIVING_KEY, begin);
  }
}
