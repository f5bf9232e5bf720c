/** The package version, set by the build. */
declare const CLT_VERSION: string;
/** A digest of the bundle, set by the build: two installs of one version can still differ. */
declare const CLT_BUILD: string;

declare module "fs-native-extensions" {
  export function tryLock(fd: number): boolean;
}
