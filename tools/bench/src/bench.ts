import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";

/** How much work each suite does. */
export interface Size {
  readonly rounds: number;
  /** Transfers run this long before they are timed, so that no engine is timed while it compiles. */
  readonly warmUpSeconds: number;
  readonly seconds: number;
  readonly accounts: number;
  /** Of 1,000 bytes each. */
  readonly records: number;
  /** Databases under one `protect`. */
  readonly fleet: { readonly few: number; readonly many: number };
  /** What two years leave in a repository. */
  readonly past: { readonly backups: number; readonly marks: number; readonly logObjects: number };
}

export const SIZES = {
  full: {
    rounds: 3,
    warmUpSeconds: 10,
    seconds: 8,
    accounts: 100_000,
    records: 2 ** 20,
    fleet: { few: 50, many: 1000 },
    past: { backups: 2920, marks: 5000, logObjects: 100_000 },
  },
  tiny: {
    rounds: 1,
    warmUpSeconds: 0.1,
    seconds: 0.3,
    accounts: 1000,
    records: 2000,
    fleet: { few: 2, many: 6 },
    past: { backups: 60, marks: 60, logObjects: 300 },
  },
} as const satisfies Record<string, Size>;

export const PASSPHRASE = "benchmark";

export interface Row {
  readonly work: string;
  readonly ours: string;
  readonly peer?: string;
  /** Above 1 is in our favour. */
  readonly ratio?: number;
  readonly target?: { readonly text: string; readonly met: boolean };
}

export interface Bench extends Size {
  /** A new, empty folder. It goes when the suite ends, or when the name is asked for again. */
  folder(name: string): string;
  say(text: string): void;
}

export type Suite = (bench: Bench) => Promise<Row[]>;

export function benchIn(root: string, size: Size): Bench {
  return {
    ...size,
    folder(name) {
      const path = join(root, name);
      rmSync(path, { recursive: true, force: true });
      mkdirSync(path, { recursive: true });
      return path;
    },
    say: (text) => void process.stderr.write(`${text}\n`),
  };
}

export function percentile(values: readonly number[], share: number): number {
  return (
    values.toSorted((a, b) => a - b)[
      Math.min(Math.floor(values.length * share), values.length - 1)
    ] ?? Number.NaN
  );
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] as number) + (sorted[Math.ceil(middle)] as number)) / 2;
}

/** Runs the contenders in turn, round after round, and gives the median of each of their figures. */
export async function alternate<Name extends string, Figures extends Record<string, number>>(
  bench: Bench,
  names: readonly Name[],
  run: (name: Name) => Promise<Figures>,
): Promise<Record<Name, Figures>> {
  const results = new Map<Name, Figures[]>(names.map((name) => [name, []]));
  for (let round = 1; round <= bench.rounds; round++) {
    for (const name of names) {
      const figures = await run(name);
      bench.say(
        `  round ${round}, ${name}: ${JSON.stringify(figures, (_, each) => (typeof each === "number" ? Number(each.toPrecision(4)) : each))}`,
      );
      results.get(name)?.push(figures);
    }
  }
  const mediansOf = (rounds: Figures[]) =>
    Object.fromEntries(
      Object.keys(rounds[0] ?? {}).map((figure) => [
        figure,
        median(rounds.map((each) => each[figure] as number)),
      ]),
    );
  return Object.fromEntries(
    [...results].map(([name, rounds]) => [name, mediansOf(rounds)]),
  ) as Record<Name, Figures>;
}

export function check(holds: boolean, what: string): void {
  if (!holds) throw new Error(`A result is wrong: ${what}.`);
}
