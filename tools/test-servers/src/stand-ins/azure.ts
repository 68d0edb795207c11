import {
  document,
  Refusal,
  type Reply,
  type Request,
  ranged,
  type StandIn,
  tags,
} from "./exchange.js";
import { Shelf, type Stored } from "./shelf.js";

const PAGE_ENTRIES = 7;

export function azureStandIn(): AzureStandIn {
  return new AzureStandIn();
}

/** A container with versioning and version-level immutability, which Azurite lacks. It checks no signature. */
export class AzureStandIn implements StandIn {
  readonly host = "account.blob.core.windows.net";
  readonly shelf: Shelf = new Shelf();
  readonly requests: Request[] = [];

  answer(request: Request): Reply {
    this.requests.push(request);
    const { method, url, headers, body } = request;
    const [container, ...path] = url.pathname.slice(1).split("/");
    if (container !== "container") throw new Refusal(404, "ContainerNotFound");
    const [key, subject] = [decodeURIComponent(path.join("/")), url.searchParams.get("comp")];
    if (subject === "list") return this.#list(url.searchParams);
    if (!key) {
      if (url.searchParams.has("sig")) throw new Refusal(403, "AuthorizationFailure");
      return { status: 200, headers: { "x-ms-immutable-storage-with-versioning-enabled": "true" } };
    }

    const id = url.searchParams.get("versionid");
    const found = id === null ? this.shelf.current(key) : this.shelf.find(key, id);
    if (method === "PUT" && subject === null) {
      if (found && headers["if-none-match"] === "*") throw new Refusal(409, "BlobAlreadyExists");
      const idOf = (count: number): string =>
        new Date(Date.now())
          .toISOString()
          .replace("Z", `${String(count % 10_000).padStart(4, "0")}Z`);
      return {
        status: 201,
        headers: { etag: `"${this.shelf.put(key, body, lockEnd(request), idOf).id}"` },
      };
    }
    if (!found) throw new Refusal(404, "BlobNotFound");
    if (method === "PUT" && subject === "immutabilityPolicies") {
      if (lockEnd(request) < found.lockedUntil)
        throw new Refusal(409, "ImmutabilityPolicyCannotBeShortened");
      found.lockedUntil = lockEnd(request);
      return { status: 200 };
    }
    if (method === "DELETE") {
      if (found.lockedUntil > Date.now()) throw new Refusal(409, "BlobImmutableDueToPolicy");
      this.shelf.delete(key);
      return { status: 202 };
    }
    if (subject !== null) throw new Refusal(400, "UnsupportedQueryParameter");
    const lock = found.lockedUntil > 0 && {
      "x-ms-immutability-policy-mode": "locked",
      "x-ms-immutability-policy-until-date": new Date(found.lockedUntil).toUTCString(),
    };
    const facts = { etag: `"${found.id}"`, "last-modified": new Date(found.time).toUTCString() };
    return ranged(found.bytes, headers["x-ms-range"], { ...facts, ...lock });
  }

  #list(query: URLSearchParams): Reply {
    const withVersions = query.get("include")?.includes("versions");
    const placeOf = ({ key, id }: Stored): string => `${key} ${id}`;
    const rest = this.shelf
      .under(query.get("prefix") ?? "")
      .filter(
        (each) => (withVersions || !each.ended) && placeOf(each) > (query.get("marker") ?? ""),
      );
    const page = rest.slice(0, PAGE_ENTRIES);
    const blobs = page.map(({ key, id, ended, time, bytes }) => {
      const properties = tags({
        "Last-Modified": new Date(time).toUTCString(),
        "Content-Length": bytes.length,
      });
      return `<Blob>${tags({ Name: key, VersionId: id, IsCurrentVersion: ended ? undefined : true })}<Properties>${properties}</Properties></Blob>`;
    });
    const NextMarker = rest.length > page.length ? placeOf(page.at(-1) as Stored) : "";
    const inner = `<Blobs>${blobs.join("")}</Blobs>${tags({ NextMarker })}`;
    return {
      status: 200,
      body: document("EnumerationResults", inner, ' ContainerName="container"'),
    };
  }
}

function lockEnd({ headers }: Request): number {
  const date = headers["x-ms-immutability-policy-until-date"];
  if (date === undefined) return 0;
  const until = Date.parse(String(date));
  if (/^locked$/i.test(String(headers["x-ms-immutability-policy-mode"])) && until > Date.now())
    return until;
  throw new Refusal(400, "InvalidHeaderValue");
}
