import { type Listing, list } from "@stillopen/backup";
import { type Backup, describe, Holdings, type Range } from "../model/holdings.js";
import type { Timeline } from "../model/timeline.js";
import { Violation } from "../violation.js";
import type { Story } from "./story.js";

export function readListing(story: Story): Promise<Listing> {
  return story.calmly("list", async () => list(await story.openRepository()), { looks: true });
}

/** Lists the repository. It has to show all that it did before, and all that has been reported since. */
export async function checkNothingLost(story: Story): Promise<void> {
  const before = story.holdings;
  const after = await takeStock(story);
  const lost = before.pointsOf(before.timelines).find((point) => !after.rangeOf(point));
  if (lost) throw new Violation("restore", `No prune has run, yet ${describe(lost)} is gone.`);
}

/** Lists the repository, checks what needs no earlier listing, and notes what it holds. */
export async function takeStock(story: Story): Promise<Holdings> {
  const listing = await readListing(story);
  const problem = listing.problems.find(
    (each) => ![...story.strays].some((name) => each.includes(name)),
  );
  if (problem) throw new Violation("restore", problem);
  const holdings = holdingsOf(story, listing);
  story.holdings = holdings;
  for (const { timeline, last } of holdings.ranges) timeline.head = Math.max(timeline.head, last);

  for (const { timeline, first, last } of story.owed.splice(0)) {
    const point = { timeline, position: last };
    const range = holdings.rangeOf(point);
    if (!range)
      throw new Violation("restore", `The repository was said to have ${describe(point)}.`);
    if (range.first > first)
      throw new Violation(
        "restore",
        `Timeline ${timeline.id} has a gap before ${range.first}, though its log was kept from ${first}.`,
      );
  }
  const idsOf = (some: readonly { id: string }[]): string =>
    some
      .map(({ id }) => id)
      .sort()
      .join(" and ");
  const [listed, expected] = [
    idsOf(listing.timelines.filter(({ current }) => current)),
    idsOf(story.current),
  ];
  if (listed !== expected)
    throw new Violation(
      "timelines",
      `The current timeline is ${listed}, and should be ${expected}.`,
    );
  return holdings;
}

function holdingsOf(story: Story, listing: Listing): Holdings {
  const timelineOf = (id: string): Timeline => {
    const timeline = story.timelines.get(id);
    if (!timeline) throw new Violation("timelines", `Nobody made timeline ${id}.`);
    return timeline;
  };
  const ranges = listing.timelines.flatMap(({ id, ranges }): Range[] =>
    ranges.map(({ from, to }) => ({
      timeline: timelineOf(id),
      first: from.position,
      last: to.position,
    })),
  );
  const backups = listing.backups.map(({ id, timeline, position, parent }): Backup => {
    const dates = story.dates.get(id);
    if (!dates) throw new Violation("restore", `Nobody took backup ${id}.`);
    return {
      id,
      timeline: timelineOf(timeline),
      position,
      parent,
      reported: story.reported.has(id),
      ...dates,
    };
  });
  return new Holdings(ranges, backups);
}
