/** The most bytes of consecutive pages that one wait of the worker brings. */
export const WINDOW_BYTES = 256 * 1024;

export const FAILED = -1;
export const WAITING = 0;

/** What the worker shares with the thread that fetches its pages. */
export interface PageWindow {
  /** One number: `WAITING`, `FAILED`, or how many pages `bytes` now has. */
  readonly state: Int32Array;
  readonly bytes: Uint8Array;
  readonly pageSize: number;
  readonly lastPage: number;
}

/** From the worker, which then waits. */
export interface PageRequest {
  readonly first: number;
  /** It makes do with fewer. */
  readonly count: number;
}

/** With these two bytes of the header at 1, SQLite looks for no WAL. */
export function leaveWalMode(firstPage: Uint8Array): void {
  firstPage.fill(1, 18, 20);
}
