// What a fragment in the docs may use without declaring it. Our packages' exports count as well.
type Driver = import("@stillopen/core").Driver;
type Store = import("@stillopen/store").Store;
type Participant = import("@stillopen/core").Participant;
type Point = import("@stillopen/core").Point;

declare const passphrase: string;
declare const repository: import("@stillopen/backup").Repository;
declare const store: Store;
declare const orders: Store;
declare const stock: Store;
declare const records: AsyncIterable<import("@stillopen/store").Entry>;
declare const credential: import("@azure/storage-blob").StorageSharedKeyCredential;
declare function run(program: string, args: string[]): Promise<void>;
declare const methods: import("@stillopen/core").ObjectStore;

type Session = { user: string };
declare const sessions: import("@stillopen/store").DataSet<string, Session>;

/** The class that a fragment of methods belongs to. */
declare class Region {
  name: string;
  tokens: import("@stillopen/core").Tokens;
  tieUps: import("@stillopen/core").TieUp[];
  dataSetIds: number[];
  readLog: ConstructorParameters<typeof LogCursor>[0];
  offsetAtRecoveryTime: number;
}
declare const regions: Region[];
