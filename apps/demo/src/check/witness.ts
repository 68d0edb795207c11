import type { Committed } from "@stillopen/store";
import type { City } from "../cities.js";

export const UPDATER_NAMES = ["A", "B", "C", "D"];

export interface Move {
  readonly from: number;
  readonly to: number;
  readonly people: number;
}

export interface Attempt {
  readonly id: string;
  readonly move: Move;
}

/** What an updater says before each commit, and after it. */
export type Note = { readonly trying: Attempt } | { readonly committed: Committed };

/** The store's data sets, by name. */
export type Contents = { readonly cities: Map<number, City>; readonly moves: Map<string, Move> };
type Effect = (contents: Contents) => void;

/** What everyone was told had committed. It never reads the store, its logs or the backup. */
export class Witness {
  loadedCities: ReadonlyMap<number, City> = new Map();
  /** The highest position that anyone was told of. */
  head = 0;
  #loadPosition = 0;
  readonly #commits = new Map<number, Committed & { readonly effect: Effect }>();
  readonly #inFlight = new Map<string, Attempt>();
  readonly #counts = new Map<string, number>();

  loaded(cities: ReadonlyMap<number, City>, position: number): void {
    this.loadedCities = cities;
    this.#loadPosition = position;
    this.head = position;
  }

  /** Every commit after the load is noted, even one that changes no record. */
  committed({ position, time }: Committed, effect: Effect = () => {}): void {
    if (position <= this.#loadPosition || this.#commits.has(position)) {
      throw new Error(`Two commits were given position ${position}.`);
    }
    this.#commits.set(position, { position, time, effect });
    this.head = Math.max(this.head, position);
  }

  hear(updater: string, note: Note): void {
    if ("trying" in note) {
      this.#inFlight.set(updater, note.trying);
      return;
    }
    const attempt = this.#inFlight.get(updater) as Attempt;
    this.#inFlight.delete(updater);
    this.#counts.set(updater, this.commitsOf(updater) + 1);
    this.committed(note.committed, (contents) => applyMove(contents, attempt));
  }

  commitsOf(updater: string): number {
    return this.#counts.get(updater) ?? 0;
  }

  inFlight(updater: string): Attempt | undefined {
    return this.#inFlight.get(updater);
  }

  /** The moves that were tried and never answered. */
  get unanswered(): Attempt[] {
    return [...this.#inFlight.values()];
  }

  /**
   * The store as of a time, given which of the unanswered moves had committed by then. Positions
   * have no gaps, so the number of commits is also the position that a restore must have reached.
   */
  expectedAt(time: number, landed: readonly Attempt[]): { contents: Contents; position: number } {
    const contents: Contents = { cities: new Map(this.loadedCities), moves: new Map() };
    const commits = [...this.#commits.values()]
      .filter((commit) => commit.time <= time)
      .sort((a, b) => a.position - b.position);
    for (const { effect } of commits) effect(contents);
    // Moves only add and subtract, so their order does not matter.
    for (const attempt of landed) applyMove(contents, attempt);
    const position = this.#loadPosition + commits.length + landed.length;
    const last = commits.at(-1)?.position ?? 0;
    if (position < last) {
      throw new Error(`Position ${last} was acknowledged, but only ${position} commits are known.`);
    }
    return { contents, position };
  }
}

function applyMove({ cities, moves }: Contents, { id, move }: Attempt): void {
  const [from, to] = [cities.get(move.from) as City, cities.get(move.to) as City];
  cities.set(move.from, { ...from, population: from.population - move.people });
  cities.set(move.to, { ...to, population: to.population + move.people });
  moves.set(id, move);
}
