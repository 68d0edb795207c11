import {
  GetBucketVersioningCommand,
  type ObjectVersion as ListedVersion,
  ListObjectVersionsCommand,
} from "@aws-sdk/client-s3";
import { type ListOptions, type ObjectVersion, StillOpenError } from "@stillopen/core";
import { type Bucket, type Send, stackOf } from "./bucket.js";
import { failureOf, isNotImplemented } from "./explain.js";
import { addDeleteMarkers } from "./google.js";
import { BadReply, onReply } from "./wire.js";

/** Lists what a versioned bucket remembers. */
export class Versions {
  readonly #bucket: Bucket;
  #isChecked = false;

  constructor(bucket: Bucket) {
    this.#bucket = bucket;
  }

  async *list(prefix: string, options: ListOptions): AsyncIterable<ObjectVersion> {
    const { Bucket, Key: Prefix } = this.#bucket.at(prefix);
    let next: { KeyMarker?: string; VersionIdMarker?: string } | undefined = options.after
      ? { KeyMarker: Prefix + options.after }
      : {};
    while (next) {
      yield* await this.#bucket.request(
        "list the versions of",
        prefix,
        options,
        async (send, { isGoogle }) => {
          await this.#check(send);
          const command = new ListObjectVersionsCommand({ Bucket, Prefix, ...next });
          if (isGoogle) onReply(stackOf(command), addDeleteMarkers);
          const page = await send(command).catch((error) => {
            throw isNotImplemented(failureOf(error)) ? this.#keepsNone() : error;
          });
          if (page.IsTruncated === undefined) throw new BadReply("the reply is not a listing");
          const { NextKeyMarker: KeyMarker, NextVersionIdMarker: VersionIdMarker } = page;
          const isStuck =
            KeyMarker === next?.KeyMarker && VersionIdMarker === next?.VersionIdMarker;
          if (page.IsTruncated && (!KeyMarker || isStuck))
            throw new BadReply("the listing is cut short, with no way to go on");
          const versions = [
            ...(page.Versions ?? []).flatMap((each) => this.#versionOf(each, Prefix, false)),
            ...(page.DeleteMarkers ?? []).flatMap((each) => this.#versionOf(each, Prefix, true)),
          ];
          next = page.IsTruncated ? { KeyMarker, VersionIdMarker } : undefined;
          return versions;
        },
      );
    }
  }

  #versionOf(listed: ListedVersion, prefix: string, isDelete: boolean): ObjectVersion[] {
    const { Key: key, VersionId: version, LastModified: time, Size: size, IsLatest } = listed;
    if (!key?.startsWith(prefix) || !version || !time || (!isDelete && size === undefined))
      throw new BadReply("the listing has an entry that was not asked for, or is incomplete");
    const name = this.#bucket.nameOf(key);
    return name === undefined
      ? []
      : [{ name, version, time: time.getTime(), size, isCurrent: IsLatest === true }];
  }

  /** A bucket with no versioning lists its objects as versions, which would pass for its whole past. */
  async #check(send: Send): Promise<void> {
    if (this.#isChecked) return;
    if (this.#bucket.isDirectory) throw this.#keepsNone();
    const command = new GetBucketVersioningCommand({ Bucket: this.#bucket.location.bucket });
    const settings = await send(command).catch((error) => {
      const failure = failureOf(error);
      if (isNotImplemented(failure)) throw this.#keepsNone();
      // Whoever may read versions, and not the settings, is not kept from a restore.
      if (failure.status !== 403) throw error;
    });
    if (settings && !settings.Status) throw this.#keepsNone();
    this.#isChecked = true;
  }

  #keepsNone(): StillOpenError {
    return new StillOpenError(
      "UNSUPPORTED",
      `The bucket of ${this.#bucket.location.url} keeps no versions, so it cannot be read as it was.`,
      {
        hint: "Turn on its versioning for next time. For an earlier restore point, use at (--at).",
      },
    );
  }
}
