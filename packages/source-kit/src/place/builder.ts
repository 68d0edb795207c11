import {
  damaged,
  type RecoveryTarget,
  type State,
  type StillOpenError,
  type TargetWriter,
} from "@stillopen/core";

/** A new database in a scratch folder, for a restore or a drill. */
export interface Builder extends RecoveryTarget {
  /** Completes and checks it. Returns what is wrong with the source's own data, and throws for all else. */
  check(state: State): Promise<string | undefined>;
  /** Makes it durable. A drill does not ask for that. */
  sync(): Promise<void>;
  /** Is given the folder of the new timeline's state, before the database is moved into place. */
  remember?(timelineFolder: string): void | Promise<void>;
  /** Is called once the database is in its place. */
  installed?(): void;
  /** As `TargetWriter.kept`. */
  readonly kept?: ReturnType<Required<TargetWriter>["kept"]>;
  /** What the user should know of the result. */
  readonly warnings?: readonly string[];
  discard(): Promise<void>;
}

export function failedCheck({ point }: State, problem: string, hint: string): StillOpenError {
  return damaged(
    `At position ${point.position} the source itself did not pass its engine's check: ${JSON.stringify(problem)}.`,
    { hint },
  );
}
