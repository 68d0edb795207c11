import {
  GetObjectLockConfigurationCommand,
  GetObjectRetentionCommand,
  PutObjectRetentionCommand,
} from "@aws-sdk/client-s3";
import {
  isStillOpenError,
  type Locking,
  type RequestOptions,
  StillOpenError,
} from "@stillopen/core";
import { type Bucket, stackOf } from "./bucket.js";
import { type Failure, failureOf, isNotImplemented } from "./explain.js";
import { onReply, sendContentMd5 } from "./wire.js";

interface Retention {
  readonly until: number;
  /** The other mode is governance, which a permission can lift. */
  readonly isCompliance: boolean;
}

/** Object Lock, always in compliance mode. */
export function lockingOf(bucket: Bucket): Locking {
  const cannotLock = (): StillOpenError =>
    new StillOpenError(
      "UNSUPPORTED",
      `The bucket of ${bucket.location.url} has no S3 Object Lock.`,
      {
        hint: "Turn Object Lock on for it, or use a bucket that has it. Nothing is locked without it.",
      },
    );

  const retentionOf = (name: string, options: RequestOptions): Promise<Retention | undefined> =>
    bucket.request("read the lock of", name, options, async (send) => {
      try {
        const { Retention: found } = await send(new GetObjectRetentionCommand(bucket.at(name)));
        const until = found?.RetainUntilDate?.getTime() ?? 0;
        return { until, isCompliance: found?.Mode?.toUpperCase() === "COMPLIANCE" };
      } catch (error) {
        const failure = failureOf(error);
        if (isAbsent(failure)) return undefined;
        if (hasNoLock(failure)) return { until: 0, isCompliance: false };
        throw error;
      }
    });

  const put = (
    name: string,
    until: number,
    options: RequestOptions,
    isGoverned = false,
  ): Promise<void> =>
    bucket.request(
      isGoverned ? "change the governance lock of" : "lock",
      name,
      options,
      async (send) => {
        const command = new PutObjectRetentionCommand({
          ...bucket.at(name),
          BypassGovernanceRetention: isGoverned || undefined,
          Retention: { Mode: "COMPLIANCE", RetainUntilDate: new Date(until) },
        });
        sendContentMd5(stackOf(command));
        await send(command).catch((error) => {
          if (!isAbsent(failureOf(error))) throw error;
        });
      },
    );

  return {
    checkLocks: (options) =>
      bucket.request("read the lock settings of", "", options, async (send, { isGoogle }) => {
        if (isGoogle || bucket.isDirectory) throw cannotLock();
        const command = new GetObjectLockConfigurationCommand({ Bucket: bucket.location.bucket });
        let now = Number.NaN;
        onReply(stackOf(command), ({ headers }) => {
          now = Date.parse(headers.date ?? "");
        });
        const reply = await send(command).catch((error) => {
          if (!hasNoLock(failureOf(error))) throw error;
        });
        if (reply?.ObjectLockConfiguration?.ObjectLockEnabled !== "Enabled") throw cannotLock();
        return { now: now || Date.now() };
      }),

    async lock(name, until, options) {
      try {
        await put(name, until, options);
      } catch (error) {
        if (!isStillOpenError(error, "ACCESS_DENIED", "STORAGE_FAILED")) throw error;
        // The server refuses to shorten a lock, and may refuse to change its mode.
        const found = await retentionOf(name, options);
        if (!found || (found.isCompliance && found.until >= until)) return;
        if (found.isCompliance || found.until === 0) throw error;
        await put(name, Math.max(until, found.until), options, true);
      }
    },

    async lockedUntil(name, options) {
      const found = await retentionOf(name, options);
      return found && (found.isCompliance ? found.until : 0);
    },
  };
}

/** The second is the answer for a name whose current version is a delete marker. */
function isAbsent({ code }: Failure): boolean {
  return code === "NoSuchKey" || code === "MethodNotAllowed";
}

/** S3 answers InvalidRequest for an object in a bucket that has no Object Lock. */
function hasNoLock(failure: Failure): boolean {
  return isNotImplemented(failure) || /ObjectLockConfiguration|^InvalidRequest$/.test(failure.code);
}
