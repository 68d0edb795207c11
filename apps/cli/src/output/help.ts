import { Help, type HelpConfiguration } from "commander";

const NAME_COLUMNS = 10;

/** A command is listed by its name alone, over an example that stays on one line so that it can be copied. */
export const HELP_LAYOUT: HelpConfiguration = {
  showGlobalOptions: true,
  subcommandTerm: (command) => command.name(),
  formatItem(term, columns, text, helper) {
    const [summary = "", example] = text.split(/\n(?=\$ )/);
    if (example === undefined)
      return Help.prototype.formatItem.call(helper, term, columns, text, helper);
    const item = Help.prototype.formatItem.call(helper, term, NAME_COLUMNS, summary, helper);
    return `${item}\n${" ".repeat(NAME_COLUMNS + 4)}${example}`;
  },
};
