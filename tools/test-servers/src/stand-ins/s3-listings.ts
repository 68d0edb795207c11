import { document, Refusal, type Reply, type Request, tags } from "./exchange.js";
import type { Rules } from "./providers.js";
import type { Shelf, Stored } from "./shelf.js";

/** A server may give fewer than it is asked for, and so small repositories take several pages. */
const PAGE_ENTRIES = 7;

export function listObjects(shelf: Shelf, { url }: Request, dialect: Rules["dialect"]): Reply {
  const { searchParams: query } = url;
  const prefix = query.get("prefix") ?? "";
  if (query.get("list-type") !== "2") throw new Refusal(501, "NotImplemented");
  if (dialect === "directory" && (query.has("start-after") || !/(^|\/)$/.test(prefix)))
    throw new Refusal(400, "InvalidRequest", "A directory bucket lists whole folders only");
  const after = query.get("continuation-token") ?? query.get("start-after") ?? "";
  const all = shelf.under(prefix).filter(({ key, ended }) => !ended && key > after);
  const page = all.slice(0, Math.min(Number(query.get("max-keys") ?? PAGE_ENTRIES), PAGE_ENTRIES));
  const IsTruncated = all.length > page.length;
  const end = tags({
    IsTruncated,
    NextContinuationToken: IsTruncated ? page.at(-1)?.key : undefined,
  });
  if (dialect === "directory") page.reverse();
  const entries = page.map(
    ({ key, bytes }) => `<Contents>${tags({ Key: key, Size: bytes.length })}</Contents>`,
  );
  return { status: 200, body: document("ListBucketResult", entries.join("") + end) };
}

export function listVersions(
  shelf: Shelf,
  { url, headers }: Request,
  dialect: Rules["dialect"],
): Reply {
  const { searchParams: query } = url;
  const isGoogle = dialect === "google";
  // Without it, Google answers in a form of its own.
  if (isGoogle && headers["x-goog-interop-list-objects-format"] !== "enabled")
    throw new Refusal(400, "InvalidArgument");
  const all = shelf
    .under(query.get("prefix") ?? "")
    .flatMap((stored) =>
      entriesOf(
        stored,
        isGoogle,
        shelf.under(stored.key).findLast(({ key }) => key === stored.key) === stored,
      ),
    )
    .reverse()
    .sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));
  const [key, id] = [query.get("key-marker") ?? "", query.get("version-id-marker")];
  const rest = id
    ? all.slice(all.findIndex((each) => each.key === key && each.id === id) + 1)
    : all.filter((each) => each.key > key);
  const page = rest.slice(0, PAGE_ENTRIES);
  const last = rest.length > page.length ? page.at(-1) : undefined;
  const end = tags({
    IsTruncated: last !== undefined,
    NextKeyMarker: last?.key,
    NextVersionIdMarker: last?.id,
  });
  return {
    status: 200,
    body: document("ListVersionsResult", page.map(({ xml }) => xml).join("") + end),
  };
}

/** A version, and then its delete marker. Google has no markers, and dates the version's end. */
function entriesOf({ key, id, time, bytes, ended }: Stored, isGoogle: boolean, isLast: boolean) {
  const iso = (ms: number): string => new Date(ms).toISOString();
  const DeletedTime = isGoogle ? (ended ? iso(ended.time) : "") : undefined;
  const fields = {
    Key: key,
    VersionId: id,
    IsLatest: !ended,
    LastModified: iso(time),
    DeletedTime,
    Size: bytes.length,
  };
  const version = { key, id, xml: `<Version>${tags(fields)}</Version>` };
  if (isGoogle || !ended?.byDelete) return [version];
  const marker = { Key: key, VersionId: `${id}d`, IsLatest: isLast, LastModified: iso(ended.time) };
  return [version, { key, id: `${id}d`, xml: `<DeleteMarker>${tags(marker)}</DeleteMarker>` }];
}
