import type { Notes } from "@stillopen/core";
import * as v from "valibot";
import type { Vault } from "./sealed/vault.js";

/** Notes as sealed objects in a folder. */
export function notesIn(vault: Vault, folder: string): Notes {
  return {
    create: async (name, value) => void (await vault.createJson(folder + name, value)),
    read: (name) => vault.readJson(folder + name, v.unknown()),
    list: async (prefix) =>
      (await vault.objects.ownNames(folder + prefix))
        .map((name) => name.slice(folder.length))
        // No note has a dot in its name, and nearly every stray file does.
        .filter((name) => !name.includes(".")),
    delete: (names) => vault.objects.delete(names.map((name) => folder + name)),
  };
}
