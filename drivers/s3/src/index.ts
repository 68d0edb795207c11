import type { S3Client } from "@aws-sdk/client-s3";
import { checkOptions, type Driver, havingMethods } from "@stillopen/core/internal";
import { objectDriver } from "@stillopen/objects";
import * as v from "valibot";
import { connectionOf } from "./connection.js";
import { defaultConnection } from "./default-client.js";
import { parseLocation } from "./location.js";
import { S3Objects } from "./s3-objects.js";

export interface S3Options {
  /** Your own client. It is neither changed nor destroyed. The default follows the AWS chain. */
  readonly client?: S3Client | undefined;
}

/** A location such as `s3://bucket/prefix`. The bucket must exist. */
export function s3(url: string, options: S3Options = {}): Driver {
  checkOptions("s3()", { client: v.optional(havingMethods("an S3Client", "send")) }, options);
  const location = parseLocation(url);
  const { client } = options;
  const connect = client ? connectionOf(client) : defaultConnection();
  return objectDriver(new S3Objects(location, connect), { location: location.url });
}

export default { schemes: { s3 } };
