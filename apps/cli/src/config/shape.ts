// What a configuration file may hold. Its options are the commands' own flags, so the two cannot differ.
import { Command, Option } from "commander";
import { addGlobalOptions } from "../arguments/global-flags.js";
import { repeatable } from "../arguments/repeatable.js";
import type { Action } from "../command.js";
import { addCommands } from "../commands/index.js";

export type Shape = { readonly help: string } & (
  | { readonly is: "value"; readonly option: Option }
  /** One item may stand for a list of it. */
  | { readonly is: "list"; readonly item: Shape }
  /** A plain value stands for a mapping that has only the key `main`, which is then required. */
  | { readonly is: "mapping"; readonly keys: Keys; readonly main?: string }
);
export type Keys = Readonly<Record<string, Shape>>;

const NOT_IN_A_FILE = ["config", "json"];
/** The options of protect are at the top, where `passphrase` is a key too. */
const NO_SECTION = ["protect", "passphrase", "config"];
const OF_ONE_SOURCE = ["logs", "moved", "enableWal", "exclude"];
const OF_THE_PROCESS = ["plugin", "metrics", "stopTimeout", "restoreIfAbsent", "wait"];

/** Of a repository in a bucket. They join its location's query, where its driver checks them. */
export const LOCATION_SETTINGS: Keys = {
  endpoint: text("<url>", "the server"),
  region: text("<name>", "S3: the region that requests are signed for"),
  addressing: text("<style>", "S3: path or virtual"),
  storageClass: text("<name>", "the storage class, or Azure's access tier, of every object"),
  sse: text("<name>", "S3: AES256, aws:kms or aws:kms:dsse"),
  kmsKey: text("<name>", "S3 and Google: the key for encryption by the server"),
  profile: text("<name>", "S3 and Google: a profile in the AWS files"),
  account: text("<name>", "Azure: the storage account"),
  encryptionScope: text("<name>", "Azure: the scope for encryption by the server"),
  envPrefix: text("<prefix>", "what the names of this location's variables start with"),
  caFile: text("<file>", "certificate authorities to trust, in PEM form"),
};

/** Every command, with its arguments and flags, and with nothing to run. */
export async function describedProgram(): Promise<Command> {
  const program = new Command("stillopen");
  addGlobalOptions(program);
  const action: Action = () => async () => {};
  await addCommands(program, [], action);
  return program;
}

export function shapeOf(program: Command): Shape {
  const protect = program.commands.find((each) => each.name() === "protect") as Command;
  const flags = keysOf([...program.options, ...protect.options]);
  const passphrase = text("<text>", "in place of STILLOPEN_PASSPHRASE; best given as a variable");
  const where = (is: (name: string) => boolean): Keys =>
    Object.fromEntries(Object.entries(flags).filter(([name]) => is(name)));
  const source: Shape = {
    is: "mapping",
    help: "a store, a database or a pattern",
    main: "location",
    keys: {
      location: text("<location>", "as on the command line"),
      name: text(
        "<name>",
        "its name in a repository; for a pattern, a folder that its matches' names start with",
      ),
      ...where((name) => OF_ONE_SOURCE.includes(name)),
      logs: text("<location>", "where the store's logs live, if apart from its data"),
    },
  };
  const repository: Shape = {
    is: "mapping",
    help: "a repository, and the settings that it does not share with the others",
    main: "location",
    keys: {
      location: text("<location>", "as on the command line"),
      name: text("<name>", "stands for it on the command line"),
      ...LOCATION_SETTINGS,
      passphrase,
      ...where((name) => ![...OF_ONE_SOURCE, ...OF_THE_PROCESS].includes(name)),
    },
  };
  const sections = program.commands
    .filter((each) => !NO_SECTION.includes(each.name()) && each.options.length > 0)
    .map((each): [string, Shape] => [
      each.name(),
      {
        is: "mapping",
        help: `options of the ${each.name()} command alone`,
        keys: keysOf(each.options),
      },
    ]);
  return {
    is: "mapping",
    help: "The sources, repositories and options of the stillopen command",
    keys: {
      sources: { is: "list", help: "what to protect", item: source },
      repositories: { is: "list", help: "where to; a restore takes the first", item: repository },
      command: {
        is: "list",
        help: "the app for protect to run, word by word",
        item: text("<word>", ""),
      },
      passphrase,
      ...where((name) => name !== "logs"),
      ...Object.fromEntries(sections),
    },
  };
}

/** The word in a flag's angle brackets. Undefined for a flag that is only on or off. */
export function valueKindOf({ flags }: Option): string | undefined {
  return /<(.+)>/.exec(flags)?.[1];
}

function text(kind: string, help: string): Shape {
  return { is: "value", help, option: new Option(`--value ${kind}`) };
}

function keysOf(options: readonly Option[]): Keys {
  const keys: Record<string, Shape> = {};
  for (const option of options) {
    const [name, help] = [option.attributeName(), option.description];
    if (NOT_IN_A_FILE.includes(name)) continue;
    keys[name] ??=
      (option.parseArg as unknown) === repeatable
        ? { is: "list", help, item: text(`<${valueKindOf(option)}>`, "") }
        : { is: "value", help: option.negate ? `false: ${help}` : help, option };
  }
  return keys;
}
