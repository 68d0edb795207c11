import { StillOpenError } from "@stillopen/core";
import type { Call } from "./call.js";
import type { Nemesis } from "./nemesis.js";

export const diskFull = (): StillOpenError => new StillOpenError("DISK_FULL", "ENOSPC");
export const diskError = (): StillOpenError => new StillOpenError("STORAGE_FAILED", "EIO");

/** What the native parts need of the disk that they are on. `Disk` says what each call does. */
export interface Volume {
  readonly nemesis: Nemesis;
  isFull(): boolean;
  call<T>(call: Call<T>): Promise<T>;
  quick<T>(call: Call<T>, weight?: number): Promise<T>;
  slow<T>(call: Call<T>, weight?: number): Promise<T>;
  lookTwice<A, B>(name: string, first: () => A, second: (seen: A) => B): Promise<B>;
}
