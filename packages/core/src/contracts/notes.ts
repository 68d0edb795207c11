/** Small JSON values that a source keeps durably, beside its log. Names are as an ObjectStore's. */
export interface Notes {
  /** Does nothing if the name is taken. */
  create(name: string, value: unknown): Promise<void>;
  /** Undefined if there is none. */
  read(name: string): Promise<unknown>;
  /** The names that start with the prefix, sorted. */
  list(prefix: string): Promise<readonly string[]>;
  delete(names: readonly string[]): Promise<void>;
}
