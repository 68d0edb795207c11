// Joins a command line with its configuration file.
import { resolve } from "node:path";
import { withSettings } from "@stillopen/objects/internal";
import type { Command } from "commander";
import { usageError } from "../failure.js";
import { schemeOf } from "../locations/typed-path.js";
import type { Configured, Settings, SourceEntry } from "./configured.js";
import { type Entry, type Mapping, readConfig } from "./read.js";
import { describedProgram, LOCATION_SETTINGS, shapeOf } from "./shape.js";

/** Unless one is named, these run once for each repository. Others take the first, and protect takes all at once. */
const FOR_EACH_REPOSITORY = ["backup", "list", "status", "verify", "prune", "compact"];
/** These have options in common with protect, and take the file's values for them. */
const LIKE_PROTECT = ["protect", "backup", "prune"];

export interface Run {
  readonly words: readonly string[];
  readonly configured: Configured | undefined;
  /** Gives the file's values to the options, before the command line's are read over them. */
  applyTo(program: Command): void;
}

export async function runsOf(words: readonly string[]): Promise<Run[]> {
  const program = await describedProgram();
  const { command, operands, file } = layoutOf(program, words);
  // The parser says what is wrong, or shows the help.
  if (!command || !file || command.name() === "config" || words.includes("--help"))
    return [{ words, configured: undefined, applyTo: () => {} }];
  const config = await readConfig(file, shapeOf(program));
  const name = command.name();
  const all = (config.repositories ?? []) as Mapping[];
  const global = new Set(["passphrase", ...program.options.map((each) => each.attributeName())]);
  const shared = LIKE_PROTECT.includes(name)
    ? command.options.map((each) => each.attributeName())
    : [];
  const isTaken = (key: string): boolean => global.has(key) || shared.includes(key);

  function runOf(given: readonly string[], repositories: readonly Mapping[]): Run {
    const each = repositories.map((one) => ({
      location: locationIn(one),
      settings: settingsOf(one, isTaken),
    }));
    const sources = (): SourceEntry[] => {
      if (!config.sources)
        throw usageError(
          `${file} has no sources.`,
          "Add sources:, or name them on the command line.",
        );
      return (config.sources as Mapping[]).map(({ location, name, ...flags }) => ({
        location: valueIn(location) as string,
        name: valueIn(name) as string | undefined,
        flags: settingsOf(flags),
      }));
    };
    const settings = {
      ...settingsOf(config, isTaken),
      ...(each.length === 1 && each[0]?.settings),
      ...(typeof config[name] === "object" && settingsOf(config[name] as Mapping)),
    };
    return {
      words: given,
      configured: {
        sources,
        command: () => valueIn(config.command) as string[] | undefined,
        repositories: each,
      },
      applyTo(running) {
        const own = running.commands.find((each) => each.name() === name);
        for (const [key, value] of Object.entries(settings))
          (global.has(key) ? running : own)?.setOptionValueWithSource(key, value, "config");
      },
    };
  }

  const takesSources = name === "backup" || name === "protect";
  const index = takesSources
    ? operands.length - 1
    : command.registeredArguments.findIndex((each) => /repo\b/.test(each.name()));
  const needed = command.registeredArguments.filter(({ required }) => required).length;
  if (takesSources ? operands.length > 0 : index < 0 || operands.length >= needed) {
    const at = operands[index] ?? -1;
    const named = all.find((each) => isCalled(each, words[at]));
    if (!named) return [runOf(words, [])];
    // A repository that is given by itself still gets the file's sources.
    const location = takesSources && operands.length === 1 ? [] : [locationIn(named)];
    return [runOf(words.toSpliced(at, 1, ...location), [named])];
  }
  if (all.length === 0)
    throw usageError(
      `${file} has no repositories.`,
      "Add repositories:, or name one on the command line.",
    );
  if (name === "protect") return [runOf(words, all)];
  return (FOR_EACH_REPOSITORY.includes(name) ? all : all.slice(0, 1)).map((one) => {
    const at = operands[index] ?? (words.includes("--") ? words.indexOf("--") : words.length);
    return runOf(takesSources ? words : words.toSpliced(at, 0, locationIn(one)), [one]);
  });
}

/** Works out every value, and so checks the variables too. */
export function valueIn(entry: Entry | undefined): unknown {
  if (typeof entry === "function") return entry();
  return Array.isArray(entry) ? entry.map(valueIn) : entry && settingsOf(entry);
}

function locationIn(repository: Mapping): string {
  const location = valueIn(repository.location) as string;
  const settings = settingsOf(repository, (key) => key in LOCATION_SETTINGS);
  const [first] = Object.keys(settings);
  if (first === undefined || schemeOf(location) !== undefined)
    return withSettings(location, settings);
  throw usageError(
    `The repository ${location} is a folder, so it has no ${first}.`,
    "That is for a bucket.",
  );
}

function settingsOf(mapping: Mapping, isTaken = (_: string): boolean => true): Settings {
  const settings = Object.fromEntries(
    Object.entries(mapping).flatMap(([key, entry]) =>
      isTaken(key) ? [[key, valueIn(entry)]] : [],
    ),
  );
  // A repository's own way to give its passphrase replaces the file's.
  const ofPassphrase =
    "passphrase" in settings || "passphraseFile" in settings || settings.encryption === false;
  return ofPassphrase
    ? { passphrase: undefined, passphraseFile: undefined, encryption: true, ...settings }
    : settings;
}

function isCalled({ name, location }: Mapping, word: string | undefined): boolean {
  if (word === undefined) return false;
  if (valueIn(name) === word) return true;
  try {
    return [word, resolve(word)].includes(valueIn(location) as string);
  } catch {
    // Its variables are needed only if it is the one that is meant.
    return false;
  }
}

/** The command that the words name, the places of its arguments among them, and the value of --config. */
function layoutOf(
  program: Command,
  words: readonly string[],
): { command: Command | undefined; operands: number[]; file: string | undefined } {
  let [command, file]: [Command | undefined, string | undefined] = [undefined, undefined];
  const operands: number[] = [];
  for (let at = 0; at < words.length && words[at] !== "--"; at++) {
    const word = words[at] as string;
    const options = [...program.options, ...(command?.options ?? [])];
    if (word.startsWith("--config=")) file = word.slice("--config=".length);
    else if (word === "--config") file = words[++at];
    else if (options.find(({ long, short }) => word === long || word === short)?.required) at++;
    else if (/^-\D/.test(word)) continue;
    else if (command) operands.push(at);
    else command = program.commands.find((each) => each.name() === word);
  }
  return { command, operands, file: file?.startsWith("--") ? undefined : file };
}
