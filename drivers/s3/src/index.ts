import type { S3Client } from "@aws-sdk/client-s3";
import { type Driver, havingMethods } from "@stillopen/core/internal";
import {
  locationOf,
  objectDriver,
  readSettings,
  refuseBesideClient,
} from "@stillopen/objects/internal";
import * as v from "valibot";
import { Bucket } from "./bucket.js";
import { connectionOf } from "./connection.js";
import { defaultConnection } from "./default-client.js";
import { parseLocation, type S3Location } from "./location.js";
import { lockingOf } from "./locks.js";
import { S3Objects } from "./s3-objects.js";
import {
  credentialsSchema,
  type GsOptions,
  gsEntries,
  type S3Settings,
  s3Entries,
} from "./settings.js";
import { Versions } from "./versions.js";

export type { Credentials, GsOptions } from "./settings.js";

/** All but `client` and `credentials` can also stand in the URL, as in `?storage-class=STANDARD_IA`. */
export interface S3Options extends S3Settings {
  /** Your own client. It is neither changed nor destroyed. The default follows the AWS chain. */
  readonly client?: S3Client | undefined;
}

const OF_THE_CLIENT = [
  "endpoint",
  "region",
  "addressing",
  "profile",
  "envPrefix",
  "caFile",
  "credentials",
];

/** A location such as `s3://bucket/prefix`. The bucket must exist. */
export function s3(url: string, options: S3Options = {}): Driver {
  const { path, settings } = readSettings("s3()", url, options, s3Entries, {
    client: v.optional(havingMethods("an S3Client", "send")),
    credentials: credentialsSchema,
  });
  refuseBesideClient(settings, OF_THE_CLIENT);
  return driverAt(parseLocation("s3", path), settings);
}

/** A location in Google Cloud Storage, such as `gs://bucket/prefix`. It takes an HMAC key. */
export function gs(url: string, options: GsOptions = {}): Driver {
  const { path, settings } = readSettings("gs()", url, options, gsEntries, {
    credentials: credentialsSchema,
  });
  return driverAt(parseLocation("gs", path), settings);
}

function driverAt(location: S3Location, settings: S3Options): Driver {
  const { client } = settings;
  const bucket = new Bucket(
    location,
    client ? connectionOf(client) : defaultConnection(location, settings),
  );
  const versions = new Versions(bucket);
  const objects = Object.assign(new S3Objects(bucket, settings), lockingOf(bucket), {
    listVersions: versions.list.bind(versions),
  });
  return objectDriver(objects, { location: locationOf(location.url, settings) });
}

export default { schemes: { s3, gs } };
