/** What an endpoint's host name says of the server. */
export interface Provider {
  readonly region?: string | undefined;
  /** Whether the bucket's name belongs in the host name. */
  readonly isVirtual?: boolean;
  readonly isGoogle?: boolean;
}

export const GOOGLE_ENDPOINT = "https://storage.googleapis.com";

/** A pattern's first group is the region. */
const PROVIDERS: readonly [RegExp, Provider][] = [
  [/^s3\.(?:dualstack\.)?([a-z]+(?:-[a-z]+)+-\d+)\.amazonaws\.com$/, {}],
  [/\.r2\.cloudflarestorage\.com$/, { region: "auto" }],
  [/^s3\.([\w-]+)\.backblazeb2\.com$/, {}],
  [/^storage\.(?:[\w-]+\.rep\.)?googleapis\.com$/, { region: "auto", isGoogle: true }],
  [/^(?:t3\.storage\.dev|fly\.storage\.tigris\.dev)$/, { region: "auto", isVirtual: true }],
  [/^s3\.(?:([\w-]+)\.)?wasabisys\.com$/, { region: "us-east-1" }],
  [/^(\w+)\.digitaloceanspaces\.com$/, {}],
  [/^(\w+)\.your-objectstorage\.com$/, {}],
  [/^cos\.([\w-]+)\.myqcloud\.com$/, { isVirtual: true }],
  [/^obs\.([\w-]+)\.myhuaweicloud\.com$/, { isVirtual: true }],
  [/\.aliyuncs\.com$/, { isVirtual: true }],
];

export function providerAt(endpoint: string | undefined): Provider {
  const host = endpoint ? new URL(endpoint).hostname : "";
  for (const [pattern, provider] of PROVIDERS) {
    const match = pattern.exec(host);
    if (match) return { ...provider, region: match[1] ?? provider.region };
  }
  return {};
}
