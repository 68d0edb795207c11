/** A program that is started again whenever it ends, however it ends, until its work is used up. */
export interface Actor {
  readonly name: string;
  /** How many tempos go by, on average, before each start. */
  readonly rests: number;
  /** How much it has left to do. `run` takes from it before each piece of work. */
  left: number;
  /** Whether there is anything for it to work on yet. It mostly waits until there is. */
  isWanted?(): boolean;
  run(): Promise<void>;
}
