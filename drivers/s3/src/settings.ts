import {
  type SharedSettings,
  sharedSettingEntries,
  textSetting,
} from "@stillopen/objects/internal";
import * as v from "valibot";

export interface Credentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string | undefined;
}

export interface GsOptions extends SharedSettings {
  /** Of every object that is written, such as "STANDARD_IA" on S3 or "NEARLINE" on Google. */
  readonly storageClass?: string | undefined;
  /** The key with which the server encrypts every object. */
  readonly kmsKey?: string | undefined;
  /** A profile in the AWS files, for this location's keys, region and endpoint. */
  readonly profile?: string | undefined;
  /** Keys, or a function that is asked for them before each request. */
  readonly credentials?: Credentials | (() => Promise<Credentials>) | undefined;
}

export interface S3Settings extends GsOptions {
  readonly region?: string | undefined;
  /** Whether the bucket's name goes in the path or in the host name. The default is what the server wants. */
  readonly addressing?: "path" | "virtual" | undefined;
  /** Asks the server to encrypt every object too, as some bucket policies demand. */
  readonly sse?: "AES256" | "aws:kms" | "aws:kms:dsse" | undefined;
}

export const gsEntries = {
  ...sharedSettingEntries,
  storageClass: v.optional(
    v.pipe(
      v.string(),
      v.regex(
        /^(?!(GLACIER|DEEP_ARCHIVE)$)\w+$/i,
        "expected a class whose objects can be read at once",
      ),
    ),
  ),
  kmsKey: textSetting,
  profile: textSetting,
};

export const s3Entries = {
  ...gsEntries,
  region: v.optional(v.pipe(v.string(), v.regex(/^[\w-]+$/, "expected a name such as eu-west-1"))),
  addressing: v.optional(v.picklist(["path", "virtual"], "expected path or virtual")),
  sse: v.optional(
    v.picklist(["AES256", "aws:kms", "aws:kms:dsse"], "expected AES256, aws:kms or aws:kms:dsse"),
  ),
};

export const credentialsSchema = v.optional(
  v.union(
    [v.function(), v.object({ accessKeyId: v.string(), secretAccessKey: v.string() })],
    "expected accessKeyId and secretAccessKey, or a function that gives them",
  ),
);
