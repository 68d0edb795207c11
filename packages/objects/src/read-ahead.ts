/** Loads up to `ahead` items at once, and yields the results in order. */
export async function* readAhead<Item, Result>(
  items: Iterable<Item>,
  ahead: number,
  load: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const loading: Promise<Result>[] = [];
  for (const item of items) {
    const result = load(item);
    // Its failure is thrown when its turn comes, or is moot if the caller stops first.
    result.catch(() => {});
    if (loading.push(result) >= ahead) yield await (loading.shift() as Promise<Result>);
  }
  while (loading.length > 0) yield await (loading.shift() as Promise<Result>);
}
