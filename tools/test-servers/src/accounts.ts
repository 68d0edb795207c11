// Fixed, so that the proxy can sign a request again. They guard only scratch data on loopback.
export const MINIO_ACCOUNT = {
  accessKeyId: "stillopen-test",
  secretAccessKey: "stillopen-test-secret",
};

export const AZURITE_ACCOUNT = {
  name: "stillopentest",
  key: Buffer.from("stillopen-test-secret").toString("base64"),
};
