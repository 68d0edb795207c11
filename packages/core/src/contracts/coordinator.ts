export interface Turn {
  end(): void;
}

export interface Lease {
  /** Replaces what `holders` shows for this lease. */
  announce(info: string): Promise<void>;
  release(): Promise<void>;
}

export interface LeaseHolder {
  readonly name: string;
  readonly info: string;
}

export interface LeaseOptions {
  /**
   * Where keeping a lease costs requests, let this one lapse while the handle takes no turns. It
   * comes back with the next turn.
   */
  readonly whileWorking?: boolean;
}

/**
 * Lets the handles of one log location take turns and know of each other, with no daemon. Lease
 * names and topics have 1 to 64 of `[a-z0-9-]`. Infos and hints have at most 4,000 bytes.
 */
export interface Coordinator {
  /** Whether turns exclude each other for certain. If not, they only make races less frequent. */
  readonly exclusiveTurns: boolean;

  /**
   * Waits for a turn, without blocking the event loop. A turn ends when its holder dies. After
   * `timeoutMs` this throws `LOCKED` and names the holder. A handle asks for one turn at a time.
   */
  takeTurn(timeoutMs: number): Promise<Turn>;

  /**
   * For exclusive turns that can be looked at without waiting: a number that stands for the last turn of any
   * handle. Undefined during a turn, or if that is not certain. The same number twice shows that no turn came
   * in between, which saves a read of the store its look at the log.
   */
  lastTurn?(): number | undefined;

  /** Takes the lease, unless any handle holds it. It lapses when its holder dies or closes. */
  acquire(name: string, info: string, options?: LeaseOptions): Promise<Lease | undefined>;

  /**
   * The leases held now, this handle's included. With `doubtful`, also those that only a comparison
   * of clocks shows to have lapsed.
   */
  holders(options?: { readonly doubtful?: boolean }): Promise<readonly LeaseHolder[]>;

  /**
   * Replaces a topic's hint. Others may see it late or never, unless it is `durable`: then it
   * outlives a power cut, and a handle that is opened later sees it or a newer one.
   */
  post(topic: string, hint: string, options?: { readonly durable?: boolean }): Promise<void>;

  /** A hint that was posted on the topic, whole, or undefined. Called for every commit. */
  peek(topic: string): Promise<string | undefined>;

  /** The same as `peek`, for a coordinator that never has to wait. It saves a commit much time. */
  peekNow?(topic: string): string | undefined;

  /**
   * Calls `wake` after posts on the topic, where that is free; it may never call. It does not keep
   * the process alive. Returns a function that stops it.
   */
  watch(topic: string, wake: () => void): () => void;

  /** Releases this handle's leases. */
  close(): Promise<void>;
}
