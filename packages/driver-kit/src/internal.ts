// For StillOpen's other packages. It is no part of the public interface.
export * from "./seeded.js";
export * from "./suites/suite.js";
