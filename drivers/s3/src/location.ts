import { StillOpenError } from "@stillopen/core";

export interface S3Location {
  readonly url: string;
  readonly bucket: string;
  /** Empty, or ending in a slash, so that "a" never matches the keys of "ab". */
  readonly keyPrefix: string;
}

/** Half of S3's longest key, which leaves room for any object's name. */
const MAX_PREFIX_BYTES = 512;

/** The prefix is taken literally, as the AWS command line takes it: `%20` is three characters. */
export function parseLocation(url: unknown): S3Location {
  if (typeof url !== "string" || !/^s3:\/\//i.test(url)) throw invalid("does not start with s3://");
  const [bucket = "", ...path] = url.slice("s3://".length).split("/");
  if (!/^[a-z0-9][\w.-]{1,253}[a-z0-9]$/i.test(bucket)) throw invalid("has no valid bucket name");

  const folders = path.filter(Boolean);
  for (const folder of folders) {
    if (folder === "." || folder === "..") throw invalid('has a folder named "." or ".."');
    if (folder !== folder.trim()) throw invalid("has a space at the start or end of a folder name");
    if (/[\\?\p{Cc}\p{Cs}]/u.test(folder)) {
      throw invalid("holds a backslash, a question mark or an unprintable character");
    }
  }
  const keyPrefix = folders.map((folder) => `${folder}/`).join("");
  if (Buffer.byteLength(keyPrefix) > MAX_PREFIX_BYTES) {
    throw invalid(`has a prefix of more than ${MAX_PREFIX_BYTES} bytes`);
  }
  return { url: ["s3:/", bucket, ...folders].join("/"), bucket, keyPrefix };
}

/** Never quotes the URL, in which someone may have put their keys. */
function invalid(problem: string): StillOpenError {
  return new StillOpenError("INVALID_ARGUMENT", `The S3 location ${problem}.`, {
    hint: "Write it as s3://bucket/prefix. Keys and the endpoint go in AWS_ variables, not in it.",
  });
}
