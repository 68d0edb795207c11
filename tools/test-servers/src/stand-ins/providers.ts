/** How one provider differs from the others, by its documentation and its users' reports. */
export interface Rules {
  readonly host: string;
  /** The regions that it takes in a signature. */
  readonly regions: readonly string[];
  /** What `If-None-Match: *` on a write does. Where that is not documented, it plays the worse case. */
  readonly conditions: "honoured" | "ignored" | "refused";
  /** Its error code for a request with the bucket in the path, if it refuses those. */
  readonly pathStyleError?: string;
  /** Whether the bucket has versioning on, and Object Lock too. */
  readonly keeps: "nothing" | "versions" | "locks";
  readonly storageClasses: readonly string[];
  readonly encryption: readonly string[];
  /** Content-MD5 is for all but directory buckets, and the SDK's CRC32 for Amazon alone. */
  readonly checksums: readonly ("md5" | "crc32")[];
  readonly dialect?: "google" | "directory";
}

const PLAIN = { storageClasses: ["STANDARD"], encryption: [], checksums: ["md5"] } as const;

export const PROVIDERS: Readonly<Record<string, Rules>> = {
  aws: {
    host: "s3.eu-west-1.amazonaws.com",
    regions: ["eu-west-1"],
    conditions: "honoured",
    keeps: "locks",
    storageClasses: ["STANDARD", "STANDARD_IA", "GLACIER_IR", "INTELLIGENT_TIERING"],
    encryption: ["AES256", "aws:kms", "aws:kms:dsse"],
    checksums: ["md5", "crc32"],
  },
  directory: {
    host: "s3express-euw1-az1.eu-west-1.amazonaws.com",
    regions: ["eu-west-1"],
    conditions: "honoured",
    pathStyleError: "InvalidRequest",
    keeps: "nothing",
    storageClasses: ["EXPRESS_ONEZONE"],
    encryption: ["AES256", "aws:kms"],
    checksums: ["crc32"],
    dialect: "directory",
  },
  r2: {
    ...PLAIN,
    host: "account.r2.cloudflarestorage.com",
    regions: ["auto", "us-east-1"],
    conditions: "honoured",
    keeps: "nothing",
    storageClasses: ["STANDARD", "STANDARD_IA"],
  },
  b2: {
    ...PLAIN,
    host: "s3.us-west-004.backblazeb2.com",
    regions: ["us-west-004"],
    conditions: "refused",
    keeps: "locks",
    encryption: ["AES256"],
  },
  google: {
    ...PLAIN,
    host: "storage.googleapis.com",
    regions: ["auto"],
    conditions: "ignored",
    keeps: "versions",
    storageClasses: ["STANDARD", "NEARLINE", "COLDLINE", "ARCHIVE"],
    dialect: "google",
  },
  tigris: {
    ...PLAIN,
    host: "t3.storage.dev",
    regions: ["auto"],
    conditions: "honoured",
    pathStyleError: "VirtualHostDomainRequired",
    keeps: "nothing",
    storageClasses: ["STANDARD", "STANDARD_IA", "GLACIER_IR"],
  },
  wasabi: {
    ...PLAIN,
    host: "s3.eu-central-1.wasabisys.com",
    regions: ["eu-central-1"],
    conditions: "ignored",
    keeps: "locks",
  },
  digitalocean: {
    ...PLAIN,
    host: "fra1.digitaloceanspaces.com",
    regions: ["fra1", "us-east-1"],
    conditions: "ignored",
    keeps: "versions",
  },
  hetzner: {
    ...PLAIN,
    host: "fsn1.your-objectstorage.com",
    regions: ["fsn1"],
    conditions: "ignored",
    keeps: "locks",
  },
  tencent: {
    ...PLAIN,
    host: "cos.ap-singapore.myqcloud.com",
    regions: ["ap-singapore"],
    conditions: "ignored",
    pathStyleError: "PathStyleDomainForbidden",
    keeps: "versions",
  },
  /** A server that the driver does not know by its name, and that wants virtual hosts. */
  unknown: {
    ...PLAIN,
    host: "objects.example.test",
    regions: ["eu-west-1"],
    conditions: "honoured",
    pathStyleError: "VirtualHostDomainRequired",
    keeps: "nothing",
  },
};
