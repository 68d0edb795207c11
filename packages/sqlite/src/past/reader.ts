import type { ReplayReader } from "@stillopen/core";
import { pathOf } from "../pages.js";
import { PageReplay } from "./replay.js";

/** How `log`, `diff`, `history`, `query` and `undo` read a database. */
export const reader: ReplayReader = {
  replay: (copy, tables) => new PageReplay(copy, tables),
  queryLive: async (source, signal) =>
    (await import("../query/open.js")).queryFile(pathOf(source), signal),
};
