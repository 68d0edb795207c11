import { type FSWatcher, readFileSync, statfsSync, watch } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { hasCode, visible } from "@stillopen/source-kit/files";
import { childOf, type Locate, type Path } from "../paths.js";

/** ext4, XFS, Btrfs, tmpfs, overlay, ZFS, F2FS and bcachefs. Another host can write to others with no event here. */
const LOCAL_FILE_SYSTEMS = [
  0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e,
];

/** What has happened to a name since it was last looked at. */
export interface Events {
  /** How often it has come or gone. */
  moves: number;
  isWritten: boolean;
  /** The name that came or went right after this one last did. After a rename, that is its new name. */
  next?: Path | undefined;
}

function limitOf(name: string): number {
  return Number(visible(() => readFileSync(`/proc/sys/fs/inotify/${name}`, "utf8")) ?? 0);
}

/** Linux's events for the folders of a tree. They are used only where none can be late or missing unnoticed. */
export class Watcher {
  /** False once there is a folder that it cannot watch. */
  isComplete = true;
  /** Set when the kernel may have dropped events. Whoever walks the whole tree clears it. */
  hasOverflowed = false;
  onEvent: ((path: Path, isWrite: boolean) => void) | undefined;
  readonly #locate: Locate;
  readonly #watches = new Map<Path, FSWatcher>();
  readonly #localDevices = new Set<bigint>();
  /** The app has the same allowance, so we take half at most. */
  readonly #mostWatches = limitOf("max_user_watches") / 2;
  readonly #queueLength = limitOf("max_queued_events");
  #events = new Map<Path, Events>();
  #lastMoved: Events | undefined;
  #inThisTurn = 0;

  constructor(locate: Locate) {
    this.#locate = locate;
  }

  /** Comes before the folder is listed, so that nothing falls between the two. */
  add(folder: Path, device: bigint): void {
    if (!this.isComplete) return;
    const [old, file] = [this.#watches.get(folder), this.#locate(folder)];
    try {
      if (!this.#localDevices.has(device) && LOCAL_FILE_SYSTEMS.includes(statfsSync(file).type))
        this.#localDevices.add(device);
      if (!this.#localDevices.has(device) || this.#watches.size >= this.#mostWatches) {
        this.#giveUp();
        return;
      }
      const made = watch(file, { encoding: "latin1" }, (type, name) =>
        this.#note(folder, type, name),
      );
      this.#watches.set(
        folder,
        made.on("error", () => this.#giveUp()),
      );
      old?.close();
    } catch (error) {
      // A folder that is gone, or that we may not read, shows as such when it is listed.
      if (!hasCode(error, "ENOENT") && !hasCode(error, "EACCES")) this.#giveUp();
    }
  }

  has(folder: Path): boolean {
    return this.#watches.has(folder);
  }

  remove(folder: Path): void {
    this.#watches.get(folder)?.close();
    this.#watches.delete(folder);
  }

  /** Resolves once every event so far has arrived. Between two such turns the event loop reads the kernel's queue. */
  async flush(): Promise<void> {
    await nextTurn();
    await nextTurn();
  }

  take(): Map<Path, Events> {
    const events = this.#events;
    this.#events = new Map();
    return events;
  }

  #note(folder: Path, type: string, name: string | null): void {
    // Node does not pass on the event that tells of an overflow, but a full queue is read in one turn.
    if (this.#inThisTurn++ === 0) setImmediate(() => (this.#inThisTurn = 0));
    if (this.#inThisTurn >= this.#queueLength / 2) this.hasOverflowed = true;
    const path = name ? childOf(folder, name) : folder;
    const events = this.#events.get(path) ?? { moves: 0, isWritten: false };
    this.#events.set(path, events);
    if (type === "rename") {
      if (this.#lastMoved) this.#lastMoved.next = path;
      events.moves++;
    } else events.isWritten = true;
    events.next = undefined;
    this.#lastMoved = type === "rename" ? events : undefined;
    this.onEvent?.(path, type !== "rename");
  }

  #giveUp(): void {
    this.isComplete = false;
    for (const folder of this.#watches.keys()) this.remove(folder);
  }
}
