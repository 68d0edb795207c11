/** One location, as several processes would share it. */
export interface Place<Handle> {
  /** Each call gives a new handle on the same contents. */
  open(): Handle | Promise<Handle>;
  /** Called once a case has ended and its handles are closed. */
  cleanUp?(): unknown;
}

/** Gives a fresh, empty place. The signal aborts when the case that asked for it is given up. */
export type PlaceFactory<Handle> = (signal: AbortSignal) => Place<Handle> | Promise<Place<Handle>>;
