import { createHash, createHmac } from "node:crypto";
import { Refusal, type Request } from "./exchange.js";

const AUTHORIZATION =
  /^(AWS4|GOOG4)-HMAC-SHA256 Credential=([^/]+)\/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)$/;

const sha256 = (data: string | Buffer): string => createHash("sha256").update(data).digest("hex");

/** Checks a version 4 signature, Amazon's or Google's, from the request as it arrived. Returns its region. */
export function checkSignature(
  { method, url, headers, body }: Request,
  keys: Readonly<Record<string, string>>,
): string {
  const [, family, id = "", scope = "", signed = "", given] =
    AUTHORIZATION.exec(headers.authorization ?? "") ?? [];
  if (!family) throw new Refusal(403, "AccessDenied");
  if (!(id in keys)) throw new Refusal(403, "InvalidAccessKeyId");
  const vendor = family === "AWS4" ? "x-amz-" : "x-goog-";
  const names = signed.split(";");
  const unsigned = Object.keys(headers).some(
    (name) => name.startsWith(vendor) && !names.includes(name),
  );
  if (unsigned || !names.includes("host"))
    throw new Refusal(403, "AccessDenied", "Headers were not signed");
  const payload = String(headers[`${vendor}content-sha256`]);
  if (payload !== "UNSIGNED-PAYLOAD" && payload !== sha256(body))
    throw new Refusal(400, "XAmzContentSHA256Mismatch");

  const pairs = url.search
    .slice(1)
    .split("&")
    .filter(Boolean)
    .map((pair) => pair.split("="));
  const query = pairs
    .sort(([a = ""], [b = ""]) => (a < b ? -1 : 1))
    .map(([name, value = ""]) => `${name}=${value}`);
  const lines = names.map((name) => `${name}:${String(headers[name]).trim().replace(/ +/g, " ")}`);
  const canonical = [method, url.pathname, query.join("&"), ...lines, "", signed, payload].join(
    "\n",
  );
  let key: Buffer = Buffer.from(family + keys[id]);
  for (const part of scope.split("/")) key = createHmac("sha256", key).update(part).digest();
  const text = [`${family}-HMAC-SHA256`, headers[`${vendor}date`], scope, sha256(canonical)].join(
    "\n",
  );
  if (
    createHmac("sha256", key).update(text).digest("hex") !== given ||
    !scope.endsWith(`/${family.toLowerCase()}_request`)
  )
    throw new Refusal(403, "SignatureDoesNotMatch");
  return scope.split("/")[1] as string;
}
