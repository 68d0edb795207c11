import { StillOpenError } from "@stillopen/core";

export interface S3Location {
  readonly scheme: "s3" | "gs";
  /** Without its settings. */
  readonly url: string;
  readonly bucket: string;
  /** Empty, or ending in a slash, so that "a" never matches the keys of "ab". */
  readonly keyPrefix: string;
}

/** Half of S3's longest key, which leaves room for any object's name. */
const MAX_PREFIX_BYTES = 512;

/** The prefix is taken literally, as the AWS command line takes it: `%20` is three characters. */
export function parseLocation(scheme: S3Location["scheme"], url: string): S3Location {
  // Never quotes the URL, in which someone may have put their keys.
  const invalid = (problem: string): StillOpenError =>
    new StillOpenError("INVALID_ARGUMENT", `The ${scheme.toUpperCase()} location ${problem}.`, {
      hint: `Write it as ${scheme}://bucket/prefix, and add ?endpoint=https://host for another server. Keys go in variables, not in it.`,
    });
  if (!url.toLowerCase().startsWith(`${scheme}://`))
    throw invalid(`does not start with ${scheme}://`);
  const [bucket = "", ...path] = url.slice("s3://".length).split("/");
  if (!/^[a-z0-9][\w.-]{1,253}[a-z0-9]$/i.test(bucket)) throw invalid("has no valid bucket name");

  const folders = path.filter(Boolean);
  for (const folder of folders) {
    if (folder === "." || folder === "..") throw invalid('has a folder named "." or ".."');
    if (folder !== folder.trim()) throw invalid("has a space at the start or end of a folder name");
    if (/[\\\p{Cc}\p{Cs}]/u.test(folder)) {
      throw invalid("holds a backslash or an unprintable character");
    }
  }
  const keyPrefix = folders.map((folder) => `${folder}/`).join("");
  if (Buffer.byteLength(keyPrefix) > MAX_PREFIX_BYTES) {
    throw invalid(`has a prefix of more than ${MAX_PREFIX_BYTES} bytes`);
  }
  return { scheme, url: [`${scheme}:/`, bucket, ...folders].join("/"), bucket, keyPrefix };
}
