/** One location, as several processes would share it. */
export interface Place<Handle> {
  /** Each call gives a new handle on the same contents. */
  open(): Handle | Promise<Handle>;
  /** Called once a case has ended and its handles are closed. */
  cleanUp?(): unknown;
}

/** Gives a fresh, empty place. */
export type PlaceFactory<Handle> = () => Place<Handle> | Promise<Place<Handle>>;
