/**
 * Thrown when something that only saves work has failed: an interrupted backup's parts, or a parent's
 * copy. The backup is then taken once more, in full and from nothing.
 */
export class StartOver extends Error {
  /** Why an increment that was asked for is not taken. */
  readonly fullBecause: string | undefined;

  constructor(cause: unknown, fullBecause?: string) {
    super("The backup has to start over.", { cause });
    this.fullBecause = fullBecause;
  }
}
