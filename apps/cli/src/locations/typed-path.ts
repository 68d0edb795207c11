import { usageError } from "../failure.js";

/** Two letters or more, so that C:\data is a path. */
const SCHEME = /^\s*([a-z][a-z0-9+.-]+):/i;

export function schemeOf(location: string): string | undefined {
  return SCHEME.exec(location)?.[1]?.toLowerCase();
}

/** Each would be a valid folder here, so a backup meant for elsewhere would stay on this disk. */
const SLIPS: readonly [RegExp, string][] = [
  [/^["'`“”‘’]/, "starts with a quote, which only a shell removes"],
  [/^~(?:\/|$)/, "starts with ~, which only a shell expands, and only at the start of a word"],
  [/^\$/, "starts with a variable that nothing has expanded"],
  [/^(?:(?:s3|gs|az)[;.]?\/\/|[^/]*:\/\/)/i, "looks like a mistyped URL"],
  [/^[^/]+@[^/]+:/, "looks like a path on another host, and StillOpen does not use SSH"],
];

/** Refuses a path that is more likely a slip than a name. It is not quoted: a URL may hold a secret. */
export function checkedPath(path: string): string {
  if (/\s$/.test(path)) {
    throw usageError(
      "A location ends with a space or a line end.",
      "If it comes from a script or a file of variables, save that with LF line ends. For a folder of that name, end with /",
    );
  }
  const [, slip] = SLIPS.find(([pattern]) => pattern.test(path)) ?? [];
  if (slip === undefined) return path;
  throw usageError(
    `A location ${slip}.`,
    "Give the full path, s3://bucket/prefix or az://container/prefix. For a path of that very name, start with ./",
  );
}
