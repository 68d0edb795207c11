import { readFileSync } from "node:fs";
import { register } from "node:module";
import type { HookData } from "./hooks.js";

const PRODUCT = ["core", "objects", "store", "backup"];

/** A change to a built module's text, made as it is loaded. */
export interface Rewrite {
  /** The package, then the path in its sources without the ending: "store/log/hardener". */
  readonly module: string;
  /** It has to occur exactly once. */
  readonly find: string | RegExp;
  readonly replace: string;
  readonly append?: string;
}

const folderOf = (name: string): string =>
  new URL(`../../../../packages/${name}/modules/`, import.meta.url).href;

/** For a module that is named as in `Rewrite`. */
export function moduleUrl(module: string): string {
  const [name = "", ...path] = module.split("/");
  return `${folderOf(name)}${path.join("/")}.js`;
}

/** The new text of each module, by URL. Throws if any rewrite no longer fits. */
export function rewritten(rewrites: readonly Rewrite[]): Map<string, string> {
  const sources = new Map<string, string>();
  for (const { module, find, replace, append = "" } of rewrites) {
    const url = moduleUrl(module);
    const parts = (sources.get(url) ?? readFileSync(new URL(url), "utf8")).split(find);
    if (parts.length !== 2) {
      throw new Error(
        `${module} has ${parts.length - 1} matches of ${find}, not one. Update bugs.ts or knobs.ts in tools/simulation.`,
      );
    }
    sources.set(url, `${parts.join(replace)}\n${append}`);
  }
  return sources;
}

/** Call it before the product is imported. */
export function hookProduct(rewrites: readonly Rewrite[]): void {
  const data: HookData = { product: PRODUCT.map(folderOf), sources: rewritten(rewrites) };
  register("./hooks.js", import.meta.url, { data });
}
