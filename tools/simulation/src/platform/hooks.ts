import type { InitializeHook, LoadHook, ResolveHook } from "node:module";

// Node's module hooks. They run in a thread of their own.

export interface HookData {
  /** The URLs of the folders with the product's single modules. */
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

export const resolve: ResolveHook = async (specifier, context, next) => {
  const standIn = STAND_INS[specifier];
  if (standIn && data.product.some((folder) => context.parentURL?.startsWith(folder)))
    return { url: new URL(standIn, import.meta.url).href, shortCircuit: true };
  // A package exports its modules joined, and only single ones can be rewritten.
  const found = await next(specifier, context);
  const single = found.url.replace(/\/dist\/(?!.*\/dist\/)/, "/modules/");
  return data.product.some((folder) => single.startsWith(folder))
    ? { ...found, url: single }
    : found;
};

export const load: LoadHook = (url, context, next) => {
  const source = data.sources.get(url);
  return source ? { format: "module", source, shortCircuit: true } : next(url, context);
};
