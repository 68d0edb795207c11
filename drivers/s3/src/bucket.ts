import type { S3Client } from "@aws-sdk/client-s3";
import type { RequestOptions } from "@stillopen/core";
import type { Connect, Connection } from "./connection.js";
import type { Action } from "./explain.js";
import type { S3Location } from "./location.js";
import { request } from "./request.js";
import { watchTransfer } from "./wire.js";

export type Send = S3Client["send"];

/** What consoles and Hadoop write to stand for a folder. */
const FOLDER_MARKER = /(\/|_\$folder\$)$/;

/** Each command's stack has a type of its own, and ours takes any. */
export function stackOf(command: { middlewareStack: unknown }): S3Client["middlewareStack"] {
  return command.middlewareStack as S3Client["middlewareStack"];
}

/** A prefix in a bucket, and the way to send requests to it. */
export class Bucket {
  readonly location: S3Location;
  /** Of S3 Express One Zone, which has no versions or locks. */
  readonly isDirectory: boolean;
  // Private in earnest, so that printing a driver shows no credentials.
  readonly #connect: Connect;

  constructor(location: S3Location, connect: Connect) {
    this.location = location;
    this.isDirectory = /--xa?-s3$/.test(location.bucket);
    this.#connect = connect;
  }

  at(name: string): { Bucket: string; Key: string } {
    return { Bucket: this.location.bucket, Key: this.location.keyPrefix + name };
  }

  /** Undefined for a key that only stands for a folder. */
  nameOf(key: string): string | undefined {
    return FOLDER_MARKER.test(key) ? undefined : key.slice(this.location.keyPrefix.length);
  }

  urlOf(name: string): string {
    return `${this.location.url}/${name}`;
  }

  request<T>(
    action: Action,
    name: string,
    { signal, onProgress }: RequestOptions,
    exchange: (send: Send, connection: Connection) => Promise<T>,
  ): Promise<T> {
    return request(
      { action, url: this.urlOf(name), signal, connect: this.#connect },
      (connection) =>
        exchange((command: Parameters<Send>[0]) => {
          watchTransfer(command.middlewareStack, onProgress);
          return connection.client.send(command, { abortSignal: signal });
        }, connection),
    );
  }
}
