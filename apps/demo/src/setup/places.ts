import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rmdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { messageOf, StillOpenError } from "@stillopen/core/internal";
import { Objects, randomId } from "@stillopen/objects";
import { startAzurite } from "@stillopen/test-servers";
import type { CleanUp } from "./clean-up.js";
import { AZURITE, type Flags } from "./flags.js";
import { driverOf, erase, inside, type Location } from "./location.js";

const PREFIX = "stillopen-demo-";

/** Each lies under a name that this run made, so all that is in it is ours to delete. */
export interface Places {
  readonly data: Location;
  readonly logs: Location;
  readonly repository: Location;
  readonly restores: Location;
  /** A folder for the SQLite file, which has to be on this machine. */
  readonly database: Location;
  readonly databaseRepository: Location;
}

export async function claimPlaces(
  flags: Flags,
  cleanUp: CleanUp,
  signal: AbortSignal,
): Promise<Places> {
  const claimed = new Map<string, Location>();
  async function claim(flag: keyof Flags): Promise<Location> {
    const text = flags[flag];
    const location = claimed.get(text) ?? (await claimOne(`--${flag}`, text, cleanUp, signal));
    claimed.set(text, location);
    return location;
  }
  const [store, logs, to] = [await claim("store"), await claim("logs"), await claim("to")];
  return {
    data: inside(store, "data"),
    logs: inside(logs, "logs"),
    repository: inside(to, "repository"),
    restores: inside(store, "restored"),
    database: inside(
      store.kind === "disk" ? store : await claimFolder(tmpdir(), cleanUp),
      "sqlite",
    ),
    databaseRepository: inside(to, "sqlite-repository"),
  };
}

function claimOne(
  flag: string,
  text: string,
  cleanUp: CleanUp,
  signal: AbortSignal,
): Promise<Location> {
  signal.throwIfAborted();
  if (text === AZURITE) return claimAzurite(cleanUp);
  if (/^s3:/i.test(text)) return claimPrefix({ kind: "s3", path: text }, cleanUp, signal);
  if (/^az:/i.test(text)) return claimPrefix({ kind: "azure", path: text }, cleanUp, signal);
  // A flag here means that a value was left out. The text is not quoted: a URL may hold a secret.
  if (text === "" || /^(-|\w{2,}:)/.test(text)) throw invalid(`${flag} needs a location.`);
  return claimFolder(resolve(text), cleanUp).catch((error: unknown) => {
    throw invalid(
      `${flag} names a folder that cannot be used: ${JSON.stringify(messageOf(error))}`,
    );
  });
}

async function claimAzurite(cleanUp: CleanUp): Promise<Location> {
  const server = await startAzurite();
  cleanUp.add("Azurite's folder", server.stop);
  const azurite = server.env.AZURE_STORAGE_CONNECTION_STRING;
  return { kind: "azure", path: server.url("demo"), azurite };
}

async function claimPrefix(
  given: Location,
  cleanUp: CleanUp,
  signal: AbortSignal,
): Promise<Location> {
  const { location: path } = await driverOf(given);
  const location = inside({ ...given, path }, PREFIX + randomId());
  // Wrong credentials or a missing bucket show now, before there is anything to clean up.
  await new Objects(await driverOf(location), { attempts: 3 }, signal).list("", 1);
  cleanUp.add(location.path, () => erase(location));
  return location;
}

async function claimFolder(folder: string, cleanUp: CleanUp): Promise<Location> {
  await makeFolder(folder, cleanUp);
  const location: Location = { kind: "disk", path: await mkdtemp(join(folder, PREFIX)) };
  cleanUp.add(location.path, () => erase(location));
  return location;
}

/** Folders that we made go again, but never with what someone else has put in them. */
async function makeFolder(folder: string, cleanUp: CleanUp): Promise<void> {
  if (existsSync(folder)) return;
  if (dirname(folder) !== folder) await makeFolder(dirname(folder), cleanUp);
  await mkdir(folder);
  cleanUp.add(folder, () =>
    rmdir(folder).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOTEMPTY") throw error;
    }),
  );
}

function invalid(message: string): StillOpenError {
  const hint = `Give a folder, s3://bucket/prefix, az://container/prefix or the word ${AZURITE}.`;
  return new StillOpenError("INVALID_ARGUMENT", message, { hint });
}
