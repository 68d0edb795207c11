import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";

export const PASSPHRASE = "correct horse";

/** A path or a URL. The cloud SDKs are slow to load, so they are loaded only when named. */
export async function driverOf(location) {
  if (location.startsWith("s3://")) return (await import("@stillopen/driver-s3")).s3(location);
  if (location.startsWith("az://"))
    return (await import("@stillopen/driver-azure")).azure(location);
  return local(location);
}

/** A spec is `{ data, logs?, ...options }` with locations as text, so it can be sent to a process. */
export async function reach({ data, logs, ...options }) {
  return [
    await driverOf(data),
    {
      passphrase: `${data} ${logs}`.includes("://") ? PASSPHRASE : undefined,
      ...options,
      logs: logs && (await driverOf(logs)),
    },
  ];
}

export async function openSpec(spec) {
  return openStore(...(await reach(spec)));
}
