import { padded } from "@stillopen/core/internal";
import { logFolderOf, parseLogName } from "../repository/log-object.js";
import { nameOf, parsePublication, RECEIPTS } from "../repository/manifest.js";
import { Timeline } from "../repository/timeline.js";
import type { Course } from "./mirror.js";

/** Of so many looks at the log, one also asks for new backups, and for a change of timeline. */
const LOOKS_PER_PROBE = 5;
/** Whatever the probes do not show, such as a rival timeline that has advanced, shows after so many looks. */
const LOOKS_PER_READING = 300;

/** Watches for what comes after one reading of a repository, at about one request a look. */
export class Lookout {
  readonly #course: Course;
  readonly #term: number;
  /** Log past the head that did not count at the reading, as that of a backup which was killed. */
  readonly #passedOver: ReadonlySet<string>;
  #looks = 0;

  constructor(course: Course) {
    this.#course = course;
    const { history, timeline } = course;
    this.#term = history.highestTermOf(timeline.id);
    const listed = [...history.listedLog, ...history.leftovers.withdrawn];
    this.#passedOver = new Set(
      listed.flatMap(({ name, first }) => (first > timeline.head ? [name] : [])),
    );
  }

  /**
   * The log after a position, where that is plainly the next that the same leader has shipped. Anything
   * else, such as a gap, a compaction or a forked copy, is "unclear": only the whole history tells what counts.
   * With `isThorough`, this look also asks for a new backup or timeline.
   */
  async look(position: number, isThorough: boolean): Promise<Course | "nothing" | "unclear"> {
    const { access, timeline } = this.#course;
    if (++this.#looks >= LOOKS_PER_READING) return "unclear";
    const { noLog, observed, end } = timeline.latest;
    const hasOnlyBackups = noLog && position <= end.position;
    const probes = hasOnlyBackups || isThorough || this.#looks % LOOKS_PER_PROBE === 0;
    if (probes && (await this.#hasNews())) return "unclear";
    // A folder that was backed up with no log gets one when `protect` starts, without another backup.
    if (noLog && !observed) return "nothing";
    const listed = await access.vault.objects.listPart(logFolderOf(timeline.id), {
      after: padded(position + 1),
      namesOnly: true,
    });
    const log = listed
      .filter(({ name }) => !this.#passedOver.has(name))
      .flatMap(({ name, size }) => parseLogName(name, size) ?? []);
    if (log.length === 0) return "nothing";
    const isPlain = log.every(
      ({ first, backup, term = this.#term }, index) =>
        first === (log[index - 1]?.end.position ?? position) + 1 && !backup && term === this.#term,
    );
    if (!isPlain) return "unclear";
    const { id, backups } = timeline;
    return { ...this.#course, timeline: new Timeline(id, backups, { log, listedAfter: position }) };
  }

  async #hasNews(): Promise<boolean> {
    const { access, history, timeline } = this.#course;
    const { objects } = access.vault;
    const epoch = Math.max(...history.timelines.map(({ standing }) => standing.epoch));
    const [receipts, nextEpoch] = await Promise.all([
      objects.listPart(`${RECEIPTS}${timeline.id}/`, {
        after: padded(timeline.latest.recoveryTime.position),
        namesOnly: true,
      }),
      objects.sizeOf(nameOf.epoch(epoch + 1)),
    ]);
    const isNew = ({ name }: { name: string }): boolean => {
      const id = parsePublication(name)?.id;
      return id !== undefined && !history.leftovers.publications.some((each) => each.id === id);
    };
    return nextEpoch !== undefined || receipts.some(isNew);
  }
}
