/**
 * What the product gets for node:async_hooks. It uses this only to refuse misuse inside a callback,
 * and the real one makes every promise several times dearer. Here a store lasts until the first await.
 */
export class AsyncLocalStorage<T> {
  #store: T | undefined;

  getStore(): T | undefined {
    return this.#store;
  }

  disable(): void {}

  run<R>(store: T, callback: (...args: unknown[]) => R, ...args: unknown[]): R {
    const outer = this.#store;
    this.#store = store;
    try {
      return callback(...args);
    } finally {
      this.#store = outer;
    }
  }
}
