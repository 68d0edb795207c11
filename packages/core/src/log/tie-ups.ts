import { damaged } from "../errors.js";

/** Says which data set one updater means by a token. */
export interface TieUp {
  readonly token: number;
  readonly dataSet: number;
}

/** The writing side: one updater's tokens, and which of them its log has tied up. */
export class Tokens {
  readonly #tokens = new Map<number, number>();
  readonly #tiedUp = new Set<number>();

  /** The data set's token. Adds its tie-up to `owed` if the log needs one first. */
  use(dataSet: number, owed: TieUp[]): number {
    const token = this.#tokens.get(dataSet) ?? this.#tokens.size;
    if (!this.#tiedUp.has(token)) {
      this.#tokens.set(dataSet, token);
      this.#tiedUp.add(token);
      owed.push({ token, dataSet });
    }
    return token;
  }

  /** Call where a reader may start: every token is tied up again before its next use. */
  renewTieUps(): void {
    this.#tiedUp.clear();
  }
}

/** The reading side. Tokens belong to an updater: two may use one for different data sets. */
export class TieUps {
  readonly #byUpdater = new Map<string, TiedTokens>();

  of(updater: string): TiedTokens {
    let tokens = this.#byUpdater.get(updater);
    if (!tokens) {
      tokens = new TiedTokens(updater);
      this.#byUpdater.set(updater, tokens);
    }
    return tokens;
  }
}

class TiedTokens {
  readonly #updater: string;
  readonly #dataSets = new Map<number, number>();

  constructor(updater: string) {
    this.#updater = updater;
  }

  learn({ token, dataSet }: TieUp): void {
    this.#dataSets.set(token, dataSet);
  }

  dataSetOf(token: number, position: number): number {
    const dataSet = this.#dataSets.get(token);
    if (dataSet !== undefined) return dataSet;
    const who = JSON.stringify(this.#updater);
    throw damaged(`At position ${position}, updater ${who} uses token ${token} with no tie-up.`);
  }
}
