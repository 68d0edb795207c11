// The settings of one cloud location. They are options of its driver, and can also stand in its URL's
// query, which takes them wherever a location is text: on a command line, in a file, in a variable.
import { checkOptions, StillOpenError } from "@stillopen/core/internal";
import * as v from "valibot";

/** These choose the server or the account. Two buckets of one name differ by them, so a location shows them. */
const IDENTIFYING = ["account", "endpoint", "profile", "envPrefix"];

export const textSetting = v.optional(
  v.pipe(v.string(), v.regex(/^[^\s\p{Cc}]([^\p{Cc}]*[^\s\p{Cc}])?$/u, "expected printable text")),
);

/** What both clouds have. */
export const sharedSettingEntries = {
  endpoint: v.optional(
    v.pipe(
      v.string(),
      v.check(
        (url) => /^https?:\/\/[^\s@?#]+$/i.test(url) && URL.canParse(url),
        "expected an http or https URL with no password or query",
      ),
    ),
  ),
  envPrefix: v.optional(v.pipe(v.string(), v.regex(/^\w+$/, "expected letters, digits and _"))),
  caFile: textSetting,
};

export interface SharedSettings {
  /** The server, such as `https://s3.example.com`. */
  readonly endpoint?: string | undefined;
  /** Reads the usual variables with this before their names, so that each location has its own keys. */
  readonly envPrefix?: string | undefined;
  /** A PEM file of certificate authorities to trust, besides the usual ones. */
  readonly caFile?: string | undefined;
}

const inQuery = (name: string): string =>
  name.replace(/[A-Z]/g, (each) => `-${each.toLowerCase()}`);

/**
 * Takes a URL's query off it, and checks that with the options, which win. `codeEntries` are the options
 * that text cannot give. No error quotes the query, in which someone may have put their keys.
 */
export function readSettings<Options extends object>(
  call: string,
  url: unknown,
  options: Options,
  entries: v.ObjectEntries,
  codeEntries: v.ObjectEntries = {},
): { path: string; settings: Options } {
  checkOptions(call, { ...entries, ...codeEntries }, options);
  const [path = "", query = ""] = typeof url === "string" ? url.split(/\?(.*)/s) : [];
  const known = Object.keys(entries);
  const invalid = (problem: string): StillOpenError =>
    new StillOpenError("INVALID_ARGUMENT", `A location's query ${problem}.`, {
      hint: `Write it as ?name=value&name=value, in quotes for the shell. Its settings are: ${known.map(inQuery).join(", ")}. Keys go in variables, not in it.`,
    });
  const settings: Record<string, unknown> = {};
  for (const pair of query.split("&").filter(Boolean)) {
    const [given = "", text = ""] = pair.split(/=(.*)/s);
    const name = known.find((each) => inQuery(each) === inQuery(given));
    if (name === undefined) throw invalid("has an unknown setting");
    if (name in settings) throw invalid(`has ${inQuery(name)} twice`);
    try {
      settings[name] = decodeURIComponent(text);
    } catch {
      throw invalid(`has a % in ${inQuery(name)} that is not written as %25`);
    }
    const issue = v.safeParse(entries[name] as v.GenericSchema, settings[name]).issues?.[0];
    if (issue) throw invalid(`has an invalid ${inQuery(name)} (${issue.message})`);
  }
  for (const [name, value] of Object.entries(options))
    if (value !== undefined) settings[name] = value;
  if (typeof settings.endpoint === "string")
    settings.endpoint = settings.endpoint.replace(/\/+$/, "");
  return { path, settings: settings as Options };
}

/** A client of the user's has settled these, so they would do nothing. */
export function refuseBesideClient(settings: object, names: readonly string[]): void {
  const idle = names.find((name) => name in settings);
  if (idle === undefined || !("client" in settings)) return;
  throw new StillOpenError(
    "INVALID_ARGUMENT",
    `A location cannot have both a client and ${idle}.`,
    {
      hint: "Set it on the client, or leave the client out.",
    },
  );
}

/** Adds settings, by their names as options, to a location's query. */
export function withSettings(url: string, settings: Readonly<Record<string, unknown>>): string {
  const pairs = Object.entries(settings).flatMap(([name, value]) =>
    value === undefined
      ? []
      : [`${inQuery(name)}=${String(value).replace(/[%&]/g, encodeURIComponent)}`],
  );
  return pairs.length === 0 ? url : `${url}${url.includes("?") ? "&" : "?"}${pairs.join("&")}`;
}

/** What a driver gives as its `location`. */
export function locationOf(url: string, settings: object): string {
  return withSettings(
    url,
    Object.fromEntries(IDENTIFYING.map((name) => [name, Reflect.get(settings, name)])),
  );
}

/** A location's path, and its query with the `?`. Only a URL has one. */
export function splitLocation(location: string): [path: string, query: string] {
  const at = /^[a-z0-9]+:\/\//.test(location) ? location.indexOf("?") : -1;
  return at < 0 ? [location, ""] : [location.slice(0, at), location.slice(at)];
}

/** A folder or an object in a location. */
export function locationWithin(location: string, name: string): string {
  const [path, query] = splitLocation(location);
  return `${path}/${name}${query}`;
}

/**
 * The environment as one location sees it. With a prefix, its own variables replace the plain ones, and
 * none that matches `isPersonal` is inherited: one provider's keys must not go to another.
 */
export function environmentOf(prefix: string | undefined, isPersonal: RegExp): NodeJS.ProcessEnv {
  if (prefix === undefined) return { ...process.env };
  const start = prefix.endsWith("_") ? prefix : `${prefix}_`;
  const all = Object.entries(process.env);
  return Object.fromEntries([
    ...all.filter(([name]) => !isPersonal.test(name)),
    ...all.flatMap(([name, value]) =>
      name.startsWith(start) ? [[name.slice(start.length), value]] : [],
    ),
  ]);
}
