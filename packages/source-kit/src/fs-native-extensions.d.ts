declare module "fs-native-extensions" {
  export function tryLock(fd: number): boolean;
  export function swapSync(one: string, other: string): void;
}
