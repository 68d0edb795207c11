import type { InitializeHook, LoadHook, ResolveHook } from "node:module";

// Node's module hooks. They run in a thread of their own.

export interface HookData {
  /** The URLs of the product's built folders. */
  readonly product: readonly string[];
  /** Rewritten modules, by URL. */
  readonly sources: ReadonlyMap<string, string>;
}

const STAND_INS: Record<string, string> = {
  "node:async_hooks": "./async-hooks.js",
  "node:crypto": "./crypto.js",
  "node:os": "./os.js",
  "node:timers/promises": "./timers.js",
  "node:zlib": "./zlib.js",
  "lz4-napi": "./lz4.js",
};

let data: HookData;

export const initialize: InitializeHook<HookData> = (given) => {
  data = given;
};

export const resolve: ResolveHook = (specifier, context, next) => {
  const standIn = STAND_INS[specifier];
  return standIn && data.product.some((folder) => context.parentURL?.startsWith(folder))
    ? { url: new URL(standIn, import.meta.url).href, shortCircuit: true }
    : next(specifier, context);
};

export const load: LoadHook = (url, context, next) => {
  const source = data.sources.get(url);
  return source ? { format: "module", source, shortCircuit: true } : next(url, context);
};
