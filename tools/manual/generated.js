import { chart } from "./chart.js";
import { commandsPage } from "./commands.js";
import { optionsPage } from "./options.js";

/** The files of the manual that are generated, by their paths in the checkout. */
export const GENERATED = {
  "docs/reference/commands.md": commandsPage,
  "docs/reference/options.md": optionsPage,
  "docs/performance.svg": chart,
};
