import { StillOpenError } from "@stillopen/core";

export interface AzureLocation {
  readonly url: string;
  readonly container: string;
  /** Empty, or ending in a slash, so that "a" never matches the blobs of "ab". */
  readonly blobPrefix: string;
}

/** Each is tried on the whole URL. Azure would quietly store most of these under another name. */
const MISTAKES: [pattern: RegExp, problem: string][] = [
  [/^(?!az:\/\/)/i, "does not start with az://"],
  [
    /^.{5}(?!(?=[^/]{3,63}(\/|$))[a-z0-9]+(-[a-z0-9]+)*(\/|$))/,
    "needs a container name of 3 to 63 lower-case letters, digits and single hyphens",
  ],
  [/\.(\/|$)/, "has a folder name that ends in a dot"],
  [/\/\s|\s(\/|$)/, "has a space at the start or end of a folder name"],
  [/[\\\p{Cc}\p{Cs}]/u, "holds a backslash or an unprintable character"],
  // Half of the longest blob name, which leaves room for any object's name.
  [/^.{513}/, "is longer than 512 characters"],
];

/** The prefix is taken literally: `%20` is three characters. No error quotes the URL. */
export function parseLocation(text: string): AzureLocation {
  const problem = MISTAKES.find(([pattern]) => pattern.test(text))?.[1];
  if (problem) {
    throw new StillOpenError("INVALID_ARGUMENT", `The Azure location ${problem}.`, {
      hint: "Write it as az://container/prefix. The account goes in AZURE_STORAGE_ variables, or in ?account=name.",
    });
  }
  const [, container = "", ...folders] = text.split("/").filter(Boolean);
  const blobPrefix = [...folders, ""].join("/");
  return { url: `az://${container}/${blobPrefix}`.slice(0, -1), container, blobPrefix };
}
