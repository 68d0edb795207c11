import { Option } from "commander";

export interface StoreFlags {
  readonly logs?: string;
  readonly moved?: boolean;
}

export const logsOption = new Option(
  "--logs <location>",
  "where the store's logs live, if apart from its data",
);

export const movedOption = new Option(
  "--moved",
  "the data or the logs were moved here, and the old place is no longer used",
);
