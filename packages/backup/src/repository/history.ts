import { isStillOpenError, type StillOpenError } from "@stillopen/core";
import { readAhead, type Vault } from "@stillopen/objects";
import { ARCHIVE, parseLogName } from "./log-object.js";
import {
  MANIFESTS,
  type Manifest,
  type ManifestName,
  manifestSchema,
  parseManifestName,
} from "./manifest.js";
import { Timeline } from "./timeline.js";

const PARALLEL_MANIFESTS = 16;

export interface Unreadable extends ManifestName {
  readonly error: StillOpenError;
}

/** All that a repository holds, as of one listing. */
export class History {
  /** Oldest first. */
  readonly timelines: readonly Timeline[];
  /** Manifests that are damaged. One of them need not spoil the other backups. */
  readonly unreadable: readonly Unreadable[];

  constructor(timelines: readonly Timeline[], unreadable: readonly Unreadable[]) {
    const startOf = ({ backups }: Timeline): number => backups[0]?.startedAt ?? 0;
    this.timelines = timelines.toSorted((a, b) => startOf(a) - startOf(b));
    this.unreadable = unreadable;
  }

  /** `cache` keeps manifests between calls; they never change. */
  static async read(vault: Vault, cache: Map<string, Manifest>): Promise<History> {
    const names = (await vault.objects.list(MANIFESTS)).flatMap(
      ({ name }) => parseManifestName(name) ?? [],
    );
    // Listed second, so that it has all the log of every backup above.
    const log = (await vault.objects.list(ARCHIVE)).flatMap(({ name }) => parseLogName(name) ?? []);

    const manifests: Manifest[] = [];
    const unreadable: Unreadable[] = [];
    const load = async (listed: ManifestName): Promise<void> => {
      try {
        const manifest =
          cache.get(listed.name) ?? (await vault.requireJson(listed.name, manifestSchema));
        cache.set(listed.name, manifest);
        manifests.push(manifest);
      } catch (error) {
        if (!isStillOpenError(error, "DAMAGED")) throw error;
        unreadable.push({ ...listed, error });
      }
    };
    for await (const _ of readAhead(names, PARALLEL_MANIFESTS, load));

    const published = new Set(names.map(({ id }) => id));
    const timelines = [...new Set(manifests.map(({ timeline }) => timeline))].map(
      (id) =>
        new Timeline(
          id,
          manifests.filter(({ timeline }) => timeline === id),
          log.filter(
            ({ timeline, backup }) => timeline === id && (!backup || published.has(backup)),
          ),
        ),
    );
    return new History(timelines, unreadable);
  }

  find(id: string): Timeline | undefined {
    return this.timelines.find((timeline) => timeline.id === id);
  }

  /** The timelines that no other has replaced as they now stand. More than one is a conflict. */
  get current(): Timeline[] {
    return this.timelines.filter(
      ({ id, head, standing }) =>
        !this.timelines.some((other) => {
          const { epoch, replaces } = other.standing;
          return epoch > standing.epoch && (replaces[id] ?? -1) >= head;
        }),
    );
  }

  /** How far each timeline has come. */
  get heads(): Record<string, number> {
    return Object.fromEntries(this.timelines.map(({ id, head }) => [id, head]));
  }
}
