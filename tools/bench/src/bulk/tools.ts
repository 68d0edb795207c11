import { rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { s3 } from "@stillopen/driver-s3";
import { Objects } from "@stillopen/objects";
import type { TestServer } from "@stillopen/test-servers";
import { type Bench, PASSPHRASE } from "../bench.js";
import { bytesIn, type Ran, run, STILLOPEN } from "../programs.js";
import type { Subject } from "./subjects.js";

/** A new, empty repository: a folder, or a prefix on MinIO. */
export interface Destination {
  readonly url: string;
  readonly server: TestServer | undefined;
  bytes(): Promise<number>;
  remove(): Promise<void>;
}

export function destinationOn(bench: Bench, server: TestServer | undefined): Destination {
  if (!server) {
    const url = bench.folder("repository");
    return {
      url,
      server,
      bytes: async () => bytesIn(url),
      remove: async () => rmSync(url, { recursive: true }),
    };
  }
  Object.assign(process.env, server.env);
  // Litestream fails on this setting, and a server on loopback needs no certificates.
  delete process.env.AWS_CA_BUNDLE;
  const url = server.url();
  // With retries: the server drops a connection that was idle during a long check.
  const objects = new Objects(s3(url));
  const listed = () => objects.list("");
  return {
    url,
    server,
    bytes: async () => (await listed()).reduce((sum, { size }) => sum + size, 0),
    remove: async () => objects.delete((await listed()).map(({ name }) => name)),
  };
}

/** One tool's commands, each a process of its own, with its defaults. */
export interface Tool<S = Subject> {
  readonly subject: S;
  full(): Promise<Ran>;
  incremental(): Promise<Ran>;
  /** Also gives what to check. */
  restore(folder: string): Promise<Ran & { restored: string }>;
  /** Leaves the subject as if this tool had never seen it. */
  forget(): Promise<unknown>;
}

export function stillOpen<S extends Pick<Subject, "path">>(
  subject: S,
  { url }: Destination,
  scheme: "" | "sqlite:" | "folder:",
  flags: readonly string[] = [],
): Tool<S> {
  const command = (...args: string[]): Promise<Ran> =>
    run(process.execPath, [STILLOPEN, ...args, "--json"], { STILLOPEN_PASSPHRASE: PASSPHRASE });
  const source = scheme + subject.path;
  return {
    subject,
    full: () => command("backup", source, url, ...flags),
    incremental: () => command("backup", source, url, "--incremental", ...flags),
    restore: async (folder) => ({
      ...(await command("restore", url, scheme + join(folder, "copy"))),
      restored: join(folder, "copy"),
    }),
    async forget() {
      await command("detach", source, url);
      if (scheme) rmSync(`${subject.path}-stillopen`, { recursive: true });
    },
  };
}

export async function restic<S extends Pick<Subject, "path"> & { checkpoint(): void }>(
  subject: S,
  { url, server }: Destination,
  cache: string,
): Promise<Tool<S>> {
  const repository = server ? `s3:${server.endpoint}/${url.slice("s3://".length)}` : url;
  const env = {
    RESTIC_PASSWORD: PASSPHRASE,
    RESTIC_REPOSITORY: repository,
    RESTIC_CACHE_DIR: cache,
    AWS_DEFAULT_REGION: "us-east-1",
  };
  await run("restic", ["init"], env);
  const backup = (): Promise<Ran> => {
    // It copies files, so the app has to put everything in the one file and stand still.
    subject.checkpoint();
    return run("restic", ["backup", "--quiet", subject.path], env);
  };
  return {
    subject,
    full: backup,
    incremental: backup,
    async restore(folder) {
      const ran = await run(
        "restic",
        ["restore", "--quiet", `latest:${dirname(subject.path)}`, "--target", folder],
        env,
      );
      return { ...ran, restored: join(folder, basename(subject.path)) };
    },
    forget: async () => {},
  };
}

/** Returns the flags that point Litestream at a database and a destination. */
export function litestreamConfig(
  path: string,
  { url, server }: Destination,
  folder: string,
): string[] {
  const [, , bucket, ...prefix] = url.split("/");
  const replica = server
    ? {
        type: "s3",
        bucket,
        path: prefix.join("/"),
        endpoint: server.endpoint,
        region: "us-east-1",
        "force-path-style": true,
      }
    : { type: "file", path: url };
  // JSON is YAML too.
  writeFileSync(join(folder, "litestream.yml"), JSON.stringify({ dbs: [{ path, replica }] }));
  return ["-config", join(folder, "litestream.yml")];
}

export function litestream(subject: Subject, destination: Destination, folder: string): Tool {
  const { path } = subject;
  const config = litestreamConfig(path, destination, folder);
  const once = (): Promise<Ran> => run("litestream", ["replicate", ...config, "-once"]);
  return {
    subject,
    full: once,
    incremental: once,
    restore: async (to) => ({
      ...(await run("litestream", ["restore", ...config, "-o", join(to, "copy"), path])),
      restored: join(to, "copy"),
    }),
    forget: async () =>
      rmSync(join(dirname(path), `.${basename(path)}-litestream`), {
        recursive: true,
        force: true,
      }),
  };
}
