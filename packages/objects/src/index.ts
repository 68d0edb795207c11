export * from "./object-driver.js";
