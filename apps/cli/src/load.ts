import { createRequire } from "node:module";

/**
 * Loads a module by its path from this folder. Where Node can require one, that is a quarter quicker than
 * importing it. It must not run beside an `import()` of the same modules, which Node would refuse.
 */
export async function load<Module>(path: string): Promise<Module> {
  return process.features.require_module ? createRequire(import.meta.url)(path) : import(path);
}
