const TIME_FIELD = /^(?:time|until|[a-z]+At)$/;

export function isoOf(time: number): string {
  return new Date(time).toISOString();
}

/** An SDK result, with text for its times. Not for users' values, whose fields mean nothing to us. */
export function withIsoTimes(result: object): object {
  const replace = (name: string, value: unknown): unknown =>
    typeof value === "number" && TIME_FIELD.test(name) ? isoOf(value) : value;
  return JSON.parse(JSON.stringify(result, replace));
}

/** `toLocaleString` would first load its locale, which slows the whole command. */
export function withCommas(count: number): string {
  return String(count).replace(/\B(?=(?:\d{3})+$)/g, ",");
}

export function countOf(count: number, noun: string): string {
  return `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function positionsOf(first: number, last: number): string {
  return first === last ? `position ${first}` : `positions ${first} to ${last}`;
}

export function recordsIn(dataSets: readonly { readonly count: number }[]): number {
  return dataSets.reduce((sum, { count }) => sum + count, 0);
}

/** A database's records are its pages, which people would take for rows. */
export function contentsOf(dataSets: readonly { readonly count: number }[], kind?: string): string {
  if (kind === "sqlite") return countOf(recordsIn(dataSets), "page");
  // Its last data set has an entry for each of them, and one for the folder itself.
  if (kind === "folder")
    return `${withCommas(recordsIn(dataSets.slice(-1)) - 1)} files and folders`;
  return `${countOf(recordsIn(dataSets), "record")} in ${countOf(dataSets.length, "data set")}`;
}
